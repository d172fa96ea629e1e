nvidiaDriverRoot: /home/kubernetes/bin/nvidia
resources:
  # GKE's device plugin keeps the GPUs.
  gpus: {enabled: false}
# The chart's own affinities ask for a control-plane node and for feature-discovery labels. GKE has neither.
controller:
  affinity: {{ json .Controller.Affinity }}
  tolerations: {{ json .Controller.Tolerations }}
kubeletPlugin:
  affinity: {{ json .Daemon.Affinity }}
  tolerations: {{ json .Daemon.Tolerations }}
