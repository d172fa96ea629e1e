autoscaling: {minReplicas: 2}
tolerations: {{ json .Tolerations }}
{{- if .Internal }}
service:
  annotations:
    networking.gke.io/load-balancer-type: Internal
    networking.gke.io/internal-load-balancer-allow-global-access: "true"
{{- end }}
