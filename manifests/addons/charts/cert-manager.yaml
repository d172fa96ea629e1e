crds: {enabled: true, keep: true}
global:
  leaderElection: {namespace: cert-manager}
serviceAccount:
  name: cert-manager
  {{- if .Issuer }}
  annotations:
    iam.gke.io/gcp-service-account: {{ json .Email }}
  {{- end }}
tolerations: &tolerations {{ json .Tolerations }}
resources: &resources
  requests: {cpu: 10m, memory: 64Mi}
webhook: {tolerations: *tolerations, resources: *resources}
cainjector: {tolerations: *tolerations, resources: *resources}
startupapicheck: {tolerations: *tolerations}
