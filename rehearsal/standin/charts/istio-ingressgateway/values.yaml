autoscaling: {minReplicas: 1}
service: {}
resources:
  requests: {cpu: 100m, memory: 128Mi}
