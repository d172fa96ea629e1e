{{- define "pool" -}}
{group: inference.networking.k8s.io, kind: InferencePool, name: {{ json .Name }}}
{{- end }}

{{- define "gateway" -}}
{group: gateway.networking.k8s.io, kind: Gateway, name: {{ json .Gateway.Name }}}
{{- end }}

{{- define "picker-labels" -}}
{app.kubernetes.io/name: picker, app.kubernetes.io/instance: {{ json .Name }}}
{{- end }}

{{- /* vLLM checks the key under /v1. It serves /invocations, /metrics and more to anybody. */}}
{{- define "protected-paths" -}}
{type: PathPrefix, value: /v1}
{{- end }}

{{- /* Google's load balancer takes minutes to make and to delete. */}}
{{- define "balancer-timeout" -}}
pulumi.com/timeoutSeconds: "1200"
{{- end }}

{{- define "route-programmed" -}}
pulumi.com/waitFor: >-
      ["jsonpath={.status.parents[0].conditions[?(@.type==\"Accepted\")].status}=True",
      "jsonpath={.status.parents[0].conditions[?(@.type==\"ResolvedRefs\")].status}=True",
      "jsonpath={.status.parents[0].conditions[?(@.type==\"Reconciled\")].status}=True"]
{{- end }}

{{- define "unprivileged" -}}
securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "server-metadata" -}}
name: {{ json .ServerName }}
  namespace: {{ json .Namespace }}
  labels: {gkegpu/serves-on: {{ json .PoolID }}}
  annotations:
    gkegpu/gpus: "{{ .GPUs }}"
    gkegpu/autoscaled: "{{ if .Autoscaling }}true{{ else }}false{{ end }}"
    pulumi.com/timeoutSeconds: "{{ .RolloutSeconds }}"
    pulumi.com/patchForce: "true" # takes the replica count back from an autoscaler
{{- end }}
