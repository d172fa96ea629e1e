apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: tpu-flavor
spec:
  nodeLabels:
    cloud.google.com/gke-tpu-accelerator: {{ json .Accelerator }}
  tolerations:
    - {key: google.com/tpu, operator: Equal, value: present, effect: NoSchedule}
  {{- if .Slicing }}
  topologyName: dynamic-slicing-topology
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Topology
metadata:
  name: dynamic-slicing-topology
spec:
  levels:
    - nodeLabel: cloud.google.com/gce-topology-block
    - nodeLabel: cloud.google.com/gke-tpu-partition-4x4x4-id
    - nodeLabel: kubernetes.io/hostname
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  name: dynamic-slicing-ac
spec:
  controllerName: accelerator.gke.io/slice
  {{- end }}
{{- with .Pathways }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: pathways-flavor
spec:
  nodeLabels:
    cloud.google.com/gke-nodepool: {{ json .Pool }}
{{- end }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: cluster-queue
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Never}
  # One group, so that a pod gets all its resources from one flavor. A head pod takes the first, and a
  # worker, for which that has no chips, the second.
  resourceGroups:
    - coveredResources: [google.com/tpu, cpu, memory, ephemeral-storage]
      flavors:
        {{- with .Pathways }}
        - name: pathways-flavor
          resources:
            - {name: google.com/tpu, nominalQuota: "0"}
            - {name: cpu, nominalQuota: {{ json .CPU }}}
            - {name: memory, nominalQuota: {{ json .Memory }}}
            - {name: ephemeral-storage, nominalQuota: 999999T}
        {{- end }}
        - name: tpu-flavor
          resources:
            - {name: google.com/tpu, nominalQuota: "{{ .Chips }}"}
            - {name: cpu, nominalQuota: {{ json .CPU }}}
            - {name: memory, nominalQuota: {{ json .Memory }}}
            - {name: ephemeral-storage, nominalQuota: 999999T}
  {{- if .Slicing }}
  admissionChecksStrategy:
    admissionChecks:
      - {name: dynamic-slicing-ac, onFlavors: [tpu-flavor]}
  {{- end }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: user-queue
  namespace: {{ json .Namespace }}
spec:
  clusterQueue: cluster-queue
---
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: very-low}, value: 100}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 250}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: medium}, value: 500}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 750}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: very-high}, value: 1000}
