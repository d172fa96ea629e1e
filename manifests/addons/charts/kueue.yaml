controllerManager:
  replicas: {{ .Replicas }}
  tolerations: {{ json .Tolerations }}
  manager:
    image:
      repository: registry.k8s.io/kueue/kueue
      tag: {{ json (print "v" .Version) }}
      pullPolicy: IfNotPresent
    resources: {{ json .Resources }}
  # Every queue waits for this pod. Thirty seconds of failures still make it unready, as in the chart.
  readinessProbe: {initialDelaySeconds: 1, periodSeconds: 1, failureThreshold: 30}
  {{- if gt .Replicas 1 }}
  podDisruptionBudget: {enabled: true, minAvailable: 1}
  {{- end }}
managerConfig:
  controllerManagerConfigYaml: {{ json .Config }}
