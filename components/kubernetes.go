package components

import "github.com/gkegpu/gkegpu/internal/kube"

// Kubernetes is the provider and kubeconfig through which a component reaches a cluster.
type Kubernetes = kube.Target

// Prerequisites are the resources that objects wait for, under the names that the plan uses:
// manifests.SystemPool, manifests.GPUNetworks and manifests.PoolRef.
type Prerequisites = kube.Resources

// Applied is what a component has put into a cluster.
type Applied = kube.Applied
