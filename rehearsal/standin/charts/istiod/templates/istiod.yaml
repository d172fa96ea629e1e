apiVersion: apps/v1
kind: Deployment
metadata:
  name: istiod
spec:
  replicas: {{ .Values.autoscaleMin }}
  selector:
    matchLabels: {app: istiod}
  template:
    metadata:
      labels: {app: istiod}
    spec:
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: main
          image: registry.istio.io/release/pilot:1.30.3
          resources: {{ toJson .Values.resources }}
