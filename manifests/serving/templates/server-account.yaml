apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ json .Server.Account }}, namespace: {{ json .Namespace }}}
automountServiceAccountToken: false
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: {{ json .ServerName }}, namespace: {{ json .Namespace }}}
spec:
  selector: {matchLabels: {{ json .Pod.Labels }}}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
