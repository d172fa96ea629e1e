apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: {{ json .Gateway.Name }}
  namespace: {{ json .Namespace }}
  annotations:
    pulumi.com/waitFor: condition=Programmed
    {{ template "balancer-timeout" }}
spec:
  gatewayClassName: {{ if .Gateway.External }}gke-l7-regional-external-managed{{ else }}gke-l7-rilb{{ end }}
  addresses: [{type: NamedAddress, value: {{ json .Gateway.Address }}}]
  listeners:
    {{- if .Gateway.TLS }}
    - name: https
      protocol: HTTPS
      port: 443
      tls:
        mode: Terminate
        {{- if .Gateway.TLSSecret }}
        certificateRefs: [{group: "", kind: Secret, name: gateway-tls}]
        {{- else }}
        options: {networking.gke.io/cert-manager-certs: {{ json .Gateway.Certificates }}}
        {{- end }}
    {{- else }}
    - name: http
      protocol: HTTP
      port: 80
    {{- end }}
      {{- with .Gateway.Hostname }}
      hostname: {{ json . }}
      {{- end }}
      allowedRoutes: {namespaces: {from: Same}}
