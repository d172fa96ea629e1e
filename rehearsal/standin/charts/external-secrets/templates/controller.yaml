apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccount.name }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: external-secrets
spec:
  selector:
    matchLabels: {app: external-secrets}
  template:
    metadata:
      labels: {app: external-secrets}
    spec:
      serviceAccountName: {{ .Values.serviceAccount.name }}
      tolerations: {{ toJson .Values.global.tolerations }}
      containers:
        - name: main
          image: ghcr.io/external-secrets/external-secrets:v2.9.0
          resources: {{ toJson .Values.resources }}
