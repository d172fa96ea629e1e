image:
  repository: registry.k8s.io/jobset/jobset
  tag: {{ json (print "v" .Version) }}
  pullPolicy: IfNotPresent
controller:
  replicas: {{ .Replicas }}
  tolerations: {{ json .Tolerations }}
  resources: {{ json .Resources }}
