apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  {{ template "server-metadata" . }}
    {{- if .Replicas }}
    pulumi.com/waitFor: condition=Available
    {{- end }}
spec:
  {{- if not .Autoscaling }}
  replicas: {{ json .Replicas }}
  {{- end }}
  startupPolicy: LeaderCreated # the leader is not ready until its workers run
  rolloutStrategy:
    type: RollingUpdate
    rollingUpdateConfiguration: {maxSurge: 0, maxUnavailable: 1}
  leaderWorkerTemplate:
    size: {{ json .Nodes }}
    restartPolicy: RecreateGroupOnPodRestart
    leaderTemplate: {{ json .Pod }}
    workerTemplate: {{ json .Worker }}
