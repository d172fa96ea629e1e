gke: {enabled: true}
ipam: {mode: kubernetes}
ipv4NativeRoutingCIDR: {{ json .PodRange }}
nodeinit: {enabled: true, reconfigureKubelet: true, removeCbrBridge: true}
cni:
  binPath: /home/kubernetes/bin
  exclusive: {{ not .Istio }}
socketLB:
  hostNamespaceOnly: {{ .Istio }}
operator:
  # Its two default replicas must be on different nodes, and the system pool may have one.
  replicas: 1
  # It starts before any node is ready for pods, since it is what makes them so.
  tolerations:
    - {key: node.cilium.io/agent-not-ready, operator: Exists}
    - {key: node.kubernetes.io/not-ready, operator: Exists}
    {{- range .Tolerations }}
    - {{ json . }}
    {{- end }}
