{{- range .Secrets }}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ json .Name }}, namespace: {{ json $.Namespace }}}
type: {{ if eq .Name "gateway-tls" }}kubernetes.io/tls{{ else }}Opaque{{ end }}
{{- end }}
