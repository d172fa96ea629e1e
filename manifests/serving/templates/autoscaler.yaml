apiVersion: monitoring.googleapis.com/v1
kind: PodMonitoring
metadata: {name: {{ json .ServerName }}, namespace: {{ json .Namespace }}}
spec:
  selector: {matchLabels: {{ json .Endpoints }}}
  endpoints: [{port: http, path: /metrics, interval: 15s}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: {{ json .ServerName }}, namespace: {{ json .Namespace }}}
spec:
  scaleTargetRef:
    {{- if gt .Nodes 1 }}
    {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, name: {{ json .ServerName }}}
    {{- else }}
    {apiVersion: apps/v1, kind: Deployment, name: {{ json .ServerName }}}
    {{- end }}
  minReplicas: {{ json .Autoscaling.MinReplicas }}
  maxReplicas: {{ json .Replicas }}
  metrics:
    - type: Pods
      pods:
        metric: {name: "prometheus.googleapis.com|vllm:num_requests_waiting|gauge"}
        target: {type: AverageValue, averageValue: "{{ .Autoscaling.QueueDepth }}"}
  behavior:
    # An empty queue does not show how much room there is, and a replica takes minutes to get back.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{type: Pods, value: 1, periodSeconds: 600}]
