apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccount.name }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: external-dns
spec:
  selector:
    matchLabels: {app: external-dns}
  template:
    metadata:
      labels: {app: external-dns}
    spec:
      serviceAccountName: {{ .Values.serviceAccount.name }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: main
          image: registry.k8s.io/external-dns/external-dns:v0.21.0
          resources: {{ toJson .Values.resources }}
          args: {{ prepend .Values.extraArgs (print "--provider=" .Values.provider.name) | toJson }}
