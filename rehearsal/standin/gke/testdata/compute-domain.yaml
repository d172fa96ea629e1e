apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: computedomains.resource.nvidia.com}
spec:
  group: resource.nvidia.com
  scope: Namespaced
  names: {kind: ComputeDomain, plural: computedomains}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: compute-domain-default-channel.nvidia.com}
spec:
  selectors:
    - cel: {expression: 'device.driver == "compute-domain.nvidia.com" && device.attributes["compute-domain.nvidia.com"].type == "channel"'}
---
apiVersion: v1
kind: Pod
metadata: {name: driver-controller}
spec:
  containers: [{name: main, image: "registry.example/k8s-dra-driver-gpu:v1"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: driver-plugin}
spec:
  selector: {matchLabels: {app: driver-plugin}}
  template:
    metadata: {labels: {app: driver-plugin}}
    spec:
      nodeSelector: {pool: rack}
      containers: [{name: main, image: "registry.example/k8s-dra-driver-gpu:v1"}]
---
apiVersion: resource.nvidia.com/v1beta1
kind: ComputeDomain
metadata: {name: job}
spec:
  channel: {resourceClaimTemplate: {name: channel}}
