{{- define "daemon" }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ json .Name }}
  namespace: kube-system
  annotations:
    # Nodes come and go, and one that is under repair must not fail an update.
    pulumi.com/skipAwait: "true"
spec:
  selector:
    matchLabels:
      k8s-app: {{ json .Name }}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: {{ json .MaxUnavailable }}
  template:
    metadata:
      labels:
        k8s-app: {{ json .Name }}
    spec:
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      hostNetwork: true
      hostPID: true
      affinity: {{ json .Affinity }}
      tolerations:
        - operator: Exists
{{- end }}

{{- define "privileged" }}
          image: {{ json .Image }}
          securityContext: {privileged: true}
          resources:
            requests: {cpu: 150m}
{{- end }}

{{- define "idle" }}
      containers:
        - name: pause
          image: gke.gcr.io/pause:3.8@sha256:880e63f94b145e46f1b1082bb71b85e21f16b99b180b9996407d61240ceb9830
{{- end }}
