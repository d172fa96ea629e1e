installCRDs: true
crds:
  annotations: {helm.sh/resource-policy: keep}
global:
  tolerations: {{ json .Tolerations }}
serviceAccount:
  name: external-secrets
  annotations:
    iam.gke.io/gcp-service-account: {{ json .Email }}
resources: &resources
  requests: {cpu: 10m, memory: 64Mi}
webhook: {resources: *resources}
certController: {resources: *resources}
