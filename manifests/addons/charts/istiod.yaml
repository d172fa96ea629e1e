# With one pod, the chart's disruption budget would block every node upgrade.
autoscaleMin: 2
tolerations: {{ json .Tolerations }}
cni: {enabled: {{ .CNI }}}
meshConfig:
  trustDomain: {{ json .TrustDomain }}
global:
  platform: gke
  meshID: {{ json .MeshID }}
  network: {{ json .Network }}
  multiCluster:
    clusterName: {{ json .Cluster }}
