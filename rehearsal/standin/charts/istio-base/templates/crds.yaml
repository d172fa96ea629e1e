{{- range $kind, $about := dict "Gateway" (list "gateways" "Namespaced") "VirtualService" (list "virtualservices" "Namespaced") "DestinationRule" (list "destinationrules" "Namespaced") }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ first $about }}.networking.istio.io
spec:
  group: networking.istio.io
  names: {kind: {{ $kind }}, plural: {{ first $about }}}
  scope: {{ last $about }}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
{{- end }}
{{- range $kind, $about := dict "PeerAuthentication" (list "peerauthentications" "Namespaced") "AuthorizationPolicy" (list "authorizationpolicies" "Namespaced") }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ first $about }}.security.istio.io
spec:
  group: security.istio.io
  names: {kind: {{ $kind }}, plural: {{ first $about }}}
  scope: {{ last $about }}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
{{- end }}
