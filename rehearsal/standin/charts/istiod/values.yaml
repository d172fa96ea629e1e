autoscaleMin: 1
resources:
  requests: {cpu: 500m, memory: 2048Mi}
