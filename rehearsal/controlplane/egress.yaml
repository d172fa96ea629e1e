# Whatever the API server dials, apart from etcd, goes to one unix socket in its working directory:
# "cluster" covers services, pods and nodes, and "controlplane" covers webhooks given by URL.
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection:
      proxyProtocol: HTTPConnect
      transport: {uds: {udsName: egress}}
  - name: controlplane
    connection:
      proxyProtocol: HTTPConnect
      transport: {uds: {udsName: egress}}
