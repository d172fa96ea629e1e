apiVersion: v1
kind: ConfigMap
metadata:
  name: greeter
data:
  greeting: {{ .Values.greeting | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: greeter
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: greeter}
  template:
    metadata:
      labels: {app: greeter}
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      containers:
        - name: main
          image: registry.k8s.io/pause:3.10
          envFrom: [{secretRef: {name: login}}]
