apiVersion: apps/v1
kind: Deployment
metadata:
  {{ template "server-metadata" . }}
spec:
  {{- if not .Autoscaling }}
  replicas: {{ json .Replicas }}
  {{- end }}
  progressDeadlineSeconds: {{ json .ProgressSeconds }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # no GPU is spare for an extra pod
  selector: {matchLabels: {{ json .Endpoints }}}
  template: {{ json .Pod }}
