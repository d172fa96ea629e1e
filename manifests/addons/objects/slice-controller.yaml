{{- define "account" }}
subjects:
  - {kind: ServiceAccount, name: slice-controller-controller-manager, namespace: slice-controller-system}
{{- end }}
{{- define "hook" }}
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    # Only queued jobs get slices, so no other job waits for this controller.
    objectSelector:
      matchExpressions: [{key: kueue.x-k8s.io/queue-name, operator: Exists}]
    clientConfig:
      service: {name: slice-controller-webhook-service, namespace: slice-controller-system, path: {{ . }}}
{{- end -}}
apiVersion: v1
kind: Namespace
metadata:
  name: slice-controller-system
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: slice-controller-controller-manager, namespace: slice-controller-system}
---
# The controller writes its certificate here, and knows this Secret, the Service and the webhooks by name.
apiVersion: v1
kind: Secret
metadata: {name: slice-controller-webhook-server-cert, namespace: slice-controller-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slice-controller-manager-role
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, update]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update, watch]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [get, list, watch, update]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, patch, update]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get, list, watch, patch, update]}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get, list, watch, patch, update]}
  - {apiGroups: [kueue.x-k8s.io], resources: [admissionchecks], verbs: [get, list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [get, list, watch, patch, update, create]}
  - {apiGroups: [kueue.x-k8s.io], resources: [admissionchecks/status, workloads/status], verbs: [get, patch, update]}
  - {apiGroups: [accelerator.gke.io], resources: [slices], verbs: [get, list, watch, patch, update, create, delete]}
  - {apiGroups: [accelerator.gke.io], resources: [slices/finalizers], verbs: [update]}
  # These two let it authenticate readers of its metrics.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slice-controller-manager-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slice-controller-manager-role}
{{- template "account" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: slice-controller-leader-election-role, namespace: slice-controller-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: slice-controller-leader-election-rolebinding, namespace: slice-controller-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slice-controller-leader-election-role}
{{- template "account" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: slice-controller-controller-manager, namespace: slice-controller-system}
spec:
  replicas: 1
  selector:
    matchLabels: &labels {app.kubernetes.io/name: slice-controller}
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: slice-controller-controller-manager
      terminationGracePeriodSeconds: 10
      tolerations: {{ json .Tolerations }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: {{ json .Image }}
          command: [/manager]
          args:
            - --leader-elect
            - --zap-log-level=3
            - --activation-timeout=6m
            - --feature-gates=UseRetryMechanismForSliceCreation=true
            - --metrics-bind-address=:8443
            - --health-probe-bind-address=:8081
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8443}
          livenessProbe:
            httpGet: {path: /healthz, port: 8081}
            initialDelaySeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
          resources: {{ json .Resources }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: certificate, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - name: certificate
          secret: {secretName: slice-controller-webhook-server-cert}
---
apiVersion: v1
kind: Service
metadata: {name: slice-controller-webhook-service, namespace: slice-controller-system}
spec:
  selector: {app.kubernetes.io/name: slice-controller}
  ports: [{name: webhook, port: 443, targetPort: webhook}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: slice-controller-mutating-webhook-configuration
webhooks:
  - name: mjob.kb.io
    rules: [{operations: [CREATE], apiGroups: [batch], apiVersions: [v1], resources: [jobs]}]
    {{- template "hook" "/mutate-batch-v1-job" }}
  - name: mjobset.kb.io
    rules: [{operations: [CREATE], apiGroups: [jobset.x-k8s.io], apiVersions: [v1alpha2], resources: [jobsets]}]
    {{- template "hook" "/mutate-jobset-x-k8s-io-v1alpha2-jobset" }}
  - name: mleaderworkerset.kb.io
    rules: [{operations: [CREATE], apiGroups: [leaderworkerset.x-k8s.io], apiVersions: [v1], resources: [leaderworkersets]}]
    {{- template "hook" "/mutate-leaderworkerset-x-k8s-io-v1-leaderworkerset" }}
