# While one of these has no server behind it, no namespace in the cluster can be deleted.
{{- range $version, $priority := . }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ $version }}.custom.metrics.k8s.io
  annotations: {pulumi.com/waitFor: condition=Available}
spec:
  group: custom.metrics.k8s.io
  version: {{ $version }}
  groupPriorityMinimum: 100
  versionPriority: {{ $priority }}
  service: {namespace: custom-metrics, name: custom-metrics-stackdriver-adapter}
  insecureSkipTLSVerify: true # the adapter signs its own certificate at each start
{{- end }}
