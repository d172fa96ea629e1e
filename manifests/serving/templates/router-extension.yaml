apiVersion: networking.gke.io/v1
kind: GCPRoutingExtension
metadata:
  name: router
  namespace: {{ json .Namespace }}
  annotations:
    {{ template "balancer-timeout" }}
spec:
  targetRefs: [{{ template "gateway" . }}]
  extensionChains:
    - name: by-model
      extensions:
        - name: router
          backendRef: {group: "", kind: Service, name: router, port: 9004}
          authority: router.internal
          timeout: 1s
          supportedEvents: [RequestHeaders, RequestBody, RequestTrailers]
          requestBodySendMode: FullDuplexStreamed
