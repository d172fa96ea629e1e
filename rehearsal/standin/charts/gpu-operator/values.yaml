driver: {enabled: true}
hostPaths: {driverInstallDir: /run/nvidia/driver}
toolkit: {installDir: /usr/local/nvidia}
operator: {}
node-feature-discovery:
  master: {}
  gc: {}
  worker:
    tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
