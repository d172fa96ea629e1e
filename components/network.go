package components

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// NetworkArgs are the inputs of a Network.
type NetworkArgs struct {
	Plan config.NetworkPlan
}

// Network is a component.
type Network struct {
	pulumi.ResourceState
	Primary     PrimaryNetwork
	GPUNetworks GPUNetworks
	// Ready is what a cluster needs.
	Ready []pulumi.Resource
	// Egress is what nodes need besides: NAT and firewall rules.
	Egress []pulumi.Resource
	// LoadBalancing is what a gateway needs: the proxy-only subnet and its firewall rule.
	LoadBalancing []pulumi.Resource
}

// NewNetwork registers the component.
func NewNetwork(_ *pulumi.Context, _ string, _ *NetworkArgs, _ ...pulumi.ResourceOption) (*Network, error) {
	return nil, errors.ErrUnsupported
}

// Outputs are the component's stack outputs.
func (c *Network) Outputs() pulumi.Map { return nil }

// PrimaryNetwork is the VPC and subnet that hold a cluster.
type PrimaryNetwork struct {
	Network    pulumi.StringInput
	Subnetwork pulumi.StringInput
}
