{{- range $name, $priority := .Objectives }}
---
apiVersion: llm-d.ai/v1alpha2
kind: InferenceObjective
metadata:
  name: {{ json (print $.Name "." $name) }}
  namespace: {{ json $.Namespace }}
  # It owns nothing, and the garbage collector takes up to half a minute to learn of its kind.
  annotations: {pulumi.com/deletionPropagationPolicy: background}
spec:
  poolRef: {{ template "pool" $ }}
  priority: {{ json $priority }}
{{- end }}
