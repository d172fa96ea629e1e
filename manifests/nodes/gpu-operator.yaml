driver: {enabled: false}
gdrcopy: {enabled: false}
cdi: {enabled: true, default: true}
hostPaths:
  driverInstallDir: /home/kubernetes/bin/nvidia
toolkit:
  installDir: /home/kubernetes/bin/nvidia
  env:
    - {name: RUNTIME_CONFIG_SOURCE, value: file}
operator:
  tolerations: {{ json .Controller.Tolerations }}
daemonsets:
  tolerations: {{ json .Daemon.Tolerations }}
node-feature-discovery:
  master:
    tolerations: {{ json .Controller.Tolerations }}
  gc:
    tolerations: {{ json .Controller.Tolerations }}
  # The operator takes the nodes on which this finds a GPU, so the selector keeps it off the other pools.
  worker:
    nodeSelector: {{ json .Daemon.NodeSelector }}
    tolerations: {{ json .Daemon.Tolerations }}
