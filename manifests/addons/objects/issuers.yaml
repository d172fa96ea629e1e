apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: self-signed
spec:
  selfSigned: {}
{{- with . }}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: acme
spec:
  acme:
    email: {{ json .Email }}
    server: {{ json .Server }}
    privateKeySecretRef: {name: acme-account-key}
    solvers:
      - dns01:
          cloudDNS:
            project: {{ json .Project }}
            # Told the zone, cert-manager needs no role on the project to look for it.
            hostedZoneName: {{ json .Zone }}
{{- end }}
