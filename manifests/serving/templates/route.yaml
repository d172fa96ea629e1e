apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ json (print "model-" .Name) }}
  namespace: {{ json .Namespace }}
  annotations:
    {{ template "route-programmed" }}
    {{ template "balancer-timeout" }}
spec:
  parentRefs: [{{ template "gateway" . }}]
  rules:
    - backendRefs: [{{ template "pool" . }}]
      matches:
        {{- range .Routes }}
        - path: {{ template "protected-paths" }}
          headers: [{type: Exact, name: X-Gateway-Model-Name, value: {{ json . }}}]
        {{- end }}
