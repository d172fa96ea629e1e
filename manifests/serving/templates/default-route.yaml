apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: default
  namespace: {{ json .Namespace }}
  annotations:
    {{ template "route-programmed" }}
    {{ template "balancer-timeout" }}
spec:
  parentRefs: [{{ template "gateway" . }}]
  rules:
    - backendRefs: [{{ template "pool" . }}]
      matches: [{path: {{ template "protected-paths" }}}]
