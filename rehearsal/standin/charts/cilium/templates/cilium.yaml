apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cilium
spec:
  selector:
    matchLabels: {app: cilium}
  template:
    metadata:
      labels: {app: cilium}
    spec:
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers:
        - name: main
          image: quay.io/cilium/cilium:v1.19.3
          args: [{{ print "--ipv4-native-routing-cidr=" (required "native routing needs the pod range" .Values.ipv4NativeRoutingCIDR) | quote }}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cilium-operator
spec:
  selector:
    matchLabels: {app: cilium-operator}
  template:
    metadata:
      labels: {app: cilium-operator}
    spec:
      tolerations: {{ toJson .Values.operator.tolerations }}
      containers:
        - name: main
          image: quay.io/cilium/operator-generic:v1.19.3
