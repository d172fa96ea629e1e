- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: gke-l7-rilb}
  spec: {controllerName: networking.gke.io/gateway}
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: gke-l7-regional-external-managed}
  spec: {controllerName: networking.gke.io/gateway}
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: gke-l7-global-external-managed}
  spec: {controllerName: networking.gke.io/gateway}
