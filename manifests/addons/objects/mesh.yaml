{{- if .StrictMTLS }}
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata:
  name: default
  namespace: istio-system
spec:
  mtls: {mode: STRICT}
{{- end }}
{{- with .Domain }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: istio-ingressgateway-tls
  namespace: istio-system
spec:
  secretName: istio-ingressgateway-tls
  dnsNames: [{{ json (print "*." .) }}]
  issuerRef: {kind: ClusterIssuer, name: acme}
{{- end }}
