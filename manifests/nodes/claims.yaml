{{- if .Domain }}
---
apiVersion: resource.nvidia.com/v1beta1
kind: ComputeDomain
metadata:
  name: {{ json .Domain }}
  namespace: {{ json .Namespace }}
spec:
  # The domain follows its pods, however many there are.
  numNodes: 0
  channel:
    resourceClaimTemplate:
      name: {{ json .Domain }}
{{- end }}
{{- if .RDMA }}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: {{ json .RDMA }}
  namespace: {{ json .Namespace }}
spec:
  spec:
    devices:
      requests:
        - name: nics
          exactly:
            deviceClassName: mrdma.google.com
            allocationMode: ExactCount
            count: {{ .NICs }}
{{- end }}
