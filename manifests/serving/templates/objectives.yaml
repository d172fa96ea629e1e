{{- range $name, $priority := .Objectives }}
---
apiVersion: llm-d.ai/v1alpha2
kind: InferenceObjective
metadata: {name: {{ json (print $.Name "." $name) }}, namespace: {{ json $.Namespace }}}
spec:
  poolRef: {{ template "pool" $ }}
  priority: {{ json $priority }}
{{- end }}
