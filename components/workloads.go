package components

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// WorkloadComponentsArgs are the inputs of a WorkloadComponents.
type WorkloadComponentsArgs struct {
	Plan          config.WorkloadsPlan
	Kubernetes    Kubernetes
	Prerequisites Prerequisites
}

// WorkloadComponents is a component.
type WorkloadComponents struct {
	pulumi.ResourceState
	Applied *Applied
}

// NewWorkloadComponents registers the component.
func NewWorkloadComponents(_ *pulumi.Context, _ string, _ *WorkloadComponentsArgs, _ ...pulumi.ResourceOption) (*WorkloadComponents, error) {
	return nil, errors.ErrUnsupported
}

// Outputs are the component's stack outputs.
func (c *WorkloadComponents) Outputs() pulumi.Map { return nil }
