{{- define "load-balancer" -}}
[{ipBlock: {cidr: {{ json .Proxies }}}}, {ipBlock: {cidr: 35.191.0.0/16}}, {ipBlock: {cidr: 130.211.0.0/22}}]
{{- end }}
{{- define "prometheus" -}}
{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: gmp-system}}}
{{- end }}

{{- range .Models }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ json .ServerName }}, namespace: {{ json $.Namespace }}}
spec:
  podSelector: {matchLabels: {{ json .Pod.Labels }}}
  policyTypes: [Ingress]
  ingress:
    - from: {{ template "load-balancer" $ }}
      ports: [{protocol: TCP, port: 8000}]
    - from:
        - podSelector: {matchLabels: {{ template "picker-labels" . }}}
        {{- if .Autoscaling }}
        - {{ template "prometheus" }}
        {{- end }}
      ports: [{protocol: TCP, port: 8000}]
    {{- if gt .Nodes 1 }}
    # The nodes of a replica talk on ports that they choose as they start.
    - from: [{podSelector: {matchLabels: {{ json .Pod.Labels }}}}]
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ json (print "picker-" .Name) }}, namespace: {{ json $.Namespace }}}
spec:
  podSelector: {matchLabels: {{ template "picker-labels" . }}}
  policyTypes: [Ingress]
  ingress:
    - from: {{ template "load-balancer" $ }}
      ports: [{protocol: TCP, port: 9002}, {protocol: TCP, port: 9003}]
    - from: [{{ template "prometheus" }}]
      ports: [{protocol: TCP, port: 9090}]
{{- end }}
{{- if .Routed }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: router, namespace: {{ json .Namespace }}}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: router}}
  policyTypes: [Ingress]
  ingress:
    - from: {{ template "load-balancer" . }}
      ports: [{protocol: TCP, port: 9004}, {protocol: TCP, port: 9005}]
{{- end }}
