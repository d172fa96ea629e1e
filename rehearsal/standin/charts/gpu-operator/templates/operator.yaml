{{- if .Values.driver.enabled }}
{{- fail "the operator has no driver for Container-Optimized OS: driver.enabled must be false" }}
{{- end }}
{{- range list .Values.hostPaths.driverInstallDir .Values.toolkit.installDir }}
{{- if not (hasPrefix "/home/kubernetes/bin/" .) }}
{{- fail (printf "nothing in %s can be run on Container-Optimized OS" .) }}
{{- end }}
{{- end }}

{{- $discovery := index .Values "node-feature-discovery" }}
{{- range $name, $values := dict "gpu-operator" .Values.operator "master" $discovery.master "gc" $discovery.gc "worker" $discovery.worker }}
{{- $full := ternary $name (print "gpu-operator-node-feature-discovery-" $name) (eq $name "gpu-operator") }}
---
apiVersion: apps/v1
kind: {{ ternary "DaemonSet" "Deployment" (eq $name "worker") }}
metadata:
  name: {{ $full }}
spec:
  selector:
    matchLabels: {app: {{ $full }}}
  template:
    metadata:
      labels: {app: {{ $full }}}
    spec:
      {{- merge (pick $values "nodeSelector" "affinity" "tolerations") (dict "priorityClassName" "system-node-critical") | toYaml | nindent 6 }}
      containers:
        - {name: main, image: "nvcr.io/nvidia/gpu-operator:{{ $.Chart.Version }}"}
{{- end }}
---
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
spec: {{ omit .Values "node-feature-discovery" | toJson }}
