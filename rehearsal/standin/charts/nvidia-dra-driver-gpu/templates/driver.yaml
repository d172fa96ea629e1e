{{- if and .Values.resources.gpus.enabled (not .Values.gpuResourcesEnabledOverride) }}
{{- fail "resources.gpus.enabled must be false" }}
{{- end }}
{{- if not (.Capabilities.APIVersions.Has "resource.k8s.io/v1") }}
{{- fail "the cluster has no resource.k8s.io API" }}
{{- end }}
{{- if ne .Values.nvidiaDriverRoot "/home/kubernetes/bin/nvidia" }}
{{- fail "the kubelet plugin would wait for ever: GKE's driver is not in nvidiaDriverRoot" }}
{{- end }}

{{- range $part := list (list "Deployment" "controller" .Values.controller) (list "DaemonSet" "kubelet-plugin" .Values.kubeletPlugin) }}
{{- $name := printf "%s-%s" $.Chart.Name (index $part 1) }}
---
apiVersion: apps/v1
kind: {{ first $part }}
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      {{- pick (last $part) "priorityClassName" "nodeSelector" "affinity" "tolerations" | toYaml | nindent 6 }}
      containers:
        - {name: main, image: "nvcr.io/nvidia/k8s-dra-driver-gpu:v{{ $.Chart.Version }}"}
{{- end }}

{{- range $class, $type := dict "default-channel" "channel" "daemon" "daemon" }}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: compute-domain-{{ $class }}.nvidia.com
spec:
  selectors:
    - cel:
        expression: device.driver == "compute-domain.nvidia.com" && device.attributes["compute-domain.nvidia.com"].type == "{{ $type }}"
{{- end }}
