package components

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// GKEClusterArgs are the inputs of a GKECluster.
type GKEClusterArgs struct {
	Plan    config.ClusterPlan
	Network PrimaryNetwork
	// NodesAfter is what must exist before any node does.
	NodesAfter []pulumi.Resource
}

// GKECluster is a component.
type GKECluster struct {
	pulumi.ResourceState
	Nodes      NodeTarget
	Kubernetes Kubernetes
	// Ready is what a node pool needs.
	Ready []pulumi.Resource
	// SystemReady is what a controller needs.
	SystemReady []pulumi.Resource
}

// NewGKECluster registers the component.
func NewGKECluster(_ *pulumi.Context, _ string, _ *GKEClusterArgs, _ ...pulumi.ResourceOption) (*GKECluster, error) {
	return nil, errors.ErrUnsupported
}

// Outputs are the component's stack outputs.
func (c *GKECluster) Outputs() pulumi.Map { return nil }

// NodeTarget is a cluster as a node pool joins it.
type NodeTarget struct {
	Cluster        pulumi.StringInput
	Location       pulumi.StringInput
	ServiceAccount pulumi.StringInput
}
