provider: {name: google}
extraArgs:
  - {{ json (print "--google-project=" .Project) }}
  {{- range .Zones }}
  - {{ json (print "--zone-id-filter=" .) }}
  {{- end }}
{{- with .Domains }}
domainFilters: {{ json . }}
{{- end }}
sources:
  - service
  - ingress
  {{- if .GatewayAPI }}
  - gateway-httproute
  {{- end }}
  {{- if .Istio }}
  - istio-gateway
  - istio-virtualservice
  {{- end }}
policy: {{ json .Policy }}
txtOwnerId: {{ json .Owner }}
serviceAccount:
  name: external-dns
  annotations:
    iam.gke.io/gcp-service-account: {{ json .Email }}
tolerations: {{ json .Tolerations }}
resources:
  requests: {cpu: 10m, memory: 64Mi}
