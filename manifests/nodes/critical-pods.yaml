apiVersion: v1
kind: ResourceQuota
metadata:
  name: critical-pods
  namespace: {{ json .Namespace }}
spec:
  hard:
    pods: "{{ .Pods }}"
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical, system-cluster-critical]
