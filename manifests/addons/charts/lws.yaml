image:
  manager:
    repository: registry.k8s.io/lws/lws
    tag: {{ json (print "v" .Version) }}
    pullPolicy: IfNotPresent
replicaCount: {{ .Replicas }}
tolerations: {{ json .Tolerations }}
resources: {{ json .Resources }}
