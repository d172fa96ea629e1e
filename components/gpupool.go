package components

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// GPUPoolArgs are the inputs of a GPUPool.
type GPUPoolArgs struct {
	Plan     config.GPUPoolPlan
	Cluster  NodeTarget
	Networks GPUNetworks
}

// GPUPool is a component.
type GPUPool struct {
	pulumi.ResourceState
	// Ready is the node pools.
	Ready []pulumi.Resource
}

// NewGPUPool registers the component.
func NewGPUPool(_ *pulumi.Context, _ string, _ *GPUPoolArgs, _ ...pulumi.ResourceOption) (*GPUPool, error) {
	return nil, errors.ErrUnsupported
}

// Outputs are the component's stack outputs.
func (c *GPUPool) Outputs() pulumi.Map { return nil }
