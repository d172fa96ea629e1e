{{- if .Values.crds.enabled }}
{{- range $kind, $about := dict "Certificate" (list "certificates" "Namespaced") "Issuer" (list "issuers" "Namespaced") "ClusterIssuer" (list "clusterissuers" "Cluster") }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ first $about }}.cert-manager.io
spec:
  group: cert-manager.io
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
