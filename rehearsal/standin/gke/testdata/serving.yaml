apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: front}
spec:
  gatewayClassName: gke-l7-rilb
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: chat}
spec:
  parentRefs: [{name: front}]
  rules:
    - matches: [{path: {value: /v1}}]
      backendRefs: [{group: inference.networking.k8s.io, kind: InferencePool, name: chat}]
---
apiVersion: inference.networking.k8s.io/v1
kind: InferencePool
metadata: {name: chat}
spec:
  selector: {matchLabels: {app: chat}}
  targetPorts: [{number: 8000}]
  endpointPickerRef: {name: picker, port: {number: 9002}}
---
apiVersion: v1
kind: Pod
metadata: {name: chat, labels: {app: chat}}
spec:
  containers:
    - name: main
      image: vllm/vllm-openai
      args: [example/model]
      resources: {limits: {nvidia.com/gpu: 1}}
      readinessProbe: {httpGet: {path: /health, port: 8000}}
---
apiVersion: v1
kind: Pod
metadata: {name: picker, labels: {app: picker}}
spec:
  containers:
    - name: main
      image: epp
      args: [--pool-name=chat, --pool-namespace=default]
      readinessProbe: {grpc: {port: 9003, service: inference-extension}}
---
apiVersion: v1
kind: Service
metadata: {name: picker}
spec:
  selector: {app: picker}
  ports: [{port: 9002}]
