{{- if .Values.installCRDs }}
{{- range $kind, $about := dict "ExternalSecret" (list "externalsecrets" "Namespaced") "SecretStore" (list "secretstores" "Namespaced") "ClusterSecretStore" (list "clustersecretstores" "Cluster") }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ first $about }}.external-secrets.io
spec:
  group: external-secrets.io
  names: {kind: {{ $kind }}, plural: {{ first $about }}}
  scope: {{ last $about }}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
{{- end }}
{{- end }}
