{{- if or .Gateway.GlobalAccess .Gateway.SSLPolicy }}
apiVersion: networking.gke.io/v1
kind: GCPGatewayPolicy
metadata: {name: {{ json .Gateway.Name }}, namespace: {{ json .Namespace }}}
spec:
  targetRef: {{ template "gateway" . }}
  default:
    {{- if .Gateway.GlobalAccess }}
    allowGlobalAccess: true
    {{- end }}
    {{- with .Gateway.SSLPolicy }}
    sslPolicy: {{ json . }}
    {{- end }}
{{- end }}
