{{- range $name, $levels := .Topologies }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Topology
metadata:
  name: {{ json $name }}
spec:
  levels:
    {{- range $levels }}
    - nodeLabel: {{ json . }}
    {{- end }}
{{- end }}

{{- range .Flavors }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: {{ json .Name }}
spec:
  nodeLabels: {{ json .Labels }}
  tolerations: {{ json .Tolerations }}
  {{- with .Taints }}
  nodeTaints: {{ json . }}
  {{- end }}
  {{- with .Topology }}
  topologyName: {{ json . }}
  {{- end }}
{{- end }}

{{- if .Queued }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ProvisioningRequestConfig
metadata:
  name: queued-provisioning
spec:
  provisioningClassName: queued-provisioning.gke.io
  managedResources: [nvidia.com/gpu]
  # Keeps each job on the nodes that were made for it.
  podSetUpdates:
    nodeSelector:
      - key: autoscaling.gke.io/provisioning-request
        valueFromProvisioningClassDetail: ResizeRequestName
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  name: queued-provisioning
spec:
  controllerName: kueue.x-k8s.io/provisioning-request
  parameters:
    apiGroup: kueue.x-k8s.io
    kind: ProvisioningRequestConfig
    name: queued-provisioning
{{- end }}

{{- range $queue := .Queues }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: {{ json .ClusterQueue }}
  annotations:
    pulumi.com/waitFor: condition=Active
spec:
  cohortName: {{ json .Name }}
  {{- if .Open }}
  namespaceSelector: {}
  {{- else }}
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: {{ json .Namespaces }}}
  {{- end }}
  preemption:
    withinClusterQueue: LowerPriority
    reclaimWithinCohort: Any
    borrowWithinCohort: {policy: LowerPriority}
  {{- with .QueuedFlavors }}
  admissionChecksStrategy:
    admissionChecks:
      - {name: queued-provisioning, onFlavors: {{ json . }}}
  {{- end }}
  resourceGroups:
    - coveredResources: {{ json .Covered }}
      flavors:
        {{- range $quota := .Quotas }}
        - name: {{ json .Name }}
          resources:
            {{- range $queue.Covered }}
            - name: {{ json . }}
              nominalQuota: {{ json (index $quota.Nominal .) }}
              {{- if not $queue.Borrow }}
              borrowingLimit: "0"
              {{- end }}
            {{- end }}
        {{- end }}
{{- range .Namespaces }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: {{ json $queue.Name }}
  namespace: {{ json . }}
spec:
  clusterQueue: {{ json $queue.ClusterQueue }}
{{- end }}
{{- end }}

{{- range $name, $value := .Priorities }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata:
  name: {{ json $name }}
value: {{ $value }}
{{- end }}
