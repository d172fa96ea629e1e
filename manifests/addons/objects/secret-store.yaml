apiVersion: external-secrets.io/v1
kind: ClusterSecretStore
metadata:
  name: secret-manager
spec:
  provider:
    gcpsm:
      projectID: {{ json .Project }}
  {{- with .Namespaces }}
  conditions:
    - namespaces: {{ json . }}
  {{- end }}
