apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccount.name }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
---
{{- range $name, $values := dict "cert-manager" .Values "cert-manager-webhook" .Values.webhook "cert-manager-cainjector" .Values.cainjector }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      tolerations: {{ toJson $values.tolerations }}
      containers:
        - name: main
          image: quay.io/jetstack/{{ $name }}:v1.21.1
          resources: {{ toJson $values.resources }}
---
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: cert-manager-startupapicheck
  annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      tolerations: {{ toJson .Values.startupapicheck.tolerations }}
      containers:
        - {name: check, image: "quay.io/jetstack/cert-manager-startupapicheck:v1.21.1"}
