apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ json .Name }}
  namespace: {{ json .Namespace }}
  annotations:
    iam.gke.io/gcp-service-account: {{ json .Email }}
