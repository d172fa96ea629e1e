{{- range . }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ json .Name }}
  {{- if .Default }}
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
  {{- end }}
provisioner: pd.csi.storage.gke.io
parameters:
  <<: {{ if .Parameters }}{{ json .Parameters }}{{ else }}{}{{ end }}
  type: {{ json .Type }}
reclaimPolicy: {{ if .Retain }}Retain{{ else }}Delete{{ end }}
allowVolumeExpansion: true
# A disk is zonal, so it must be made where its pod is.
volumeBindingMode: WaitForFirstConsumer
{{- end }}
