apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: {{ json .Name }}
  namespace: {{ json .Namespace }}
  {{- if .Queue }}
  labels:
    kueue.x-k8s.io/queue-name: {{ json .Queue }}
  {{- end }}
spec:
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  replicatedJobs:
    - name: worker
      replicas: 1
      template:
        spec:
          completionMode: Indexed
          completions: {{ .Nodes }}
          parallelism: {{ .Nodes }}
          backoffLimit: 0
          # A test that hangs gives its GPUs back.
          activeDeadlineSeconds: 3600
          template: {{ json .Pod }}
