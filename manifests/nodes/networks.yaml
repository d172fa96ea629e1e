{{- range . }}
---
apiVersion: networking.gke.io/v1
kind: GKENetworkParamSet
metadata:
  name: {{ json .Name }}
spec:
  vpc: {{ json .VPC }}
  vpcSubnet: {{ json .Subnet }}
  deviceMode: {{ if .RDMA }}RDMA{{ else }}NetDevice{{ end }}
---
apiVersion: networking.gke.io/v1
kind: Network
metadata:
  name: {{ json .Name }}
spec:
  type: Device
  parametersRef:
    group: networking.gke.io
    kind: GKENetworkParamSet
    name: {{ json .Name }}
{{- end }}
