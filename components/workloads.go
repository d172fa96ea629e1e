package components

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/internal/kube"
)

const typeWorkloadComponents = "gkegpu:components:WorkloadComponents"

// WorkloadComponentsArgs are the inputs of a WorkloadComponents.
type WorkloadComponentsArgs struct {
	Plan          config.WorkloadsPlan
	Kubernetes    Kubernetes
	Prerequisites Prerequisites
}

// WorkloadComponents is the software in a cluster: controllers, queues, add-ons, and the user's
// manifests and charts.
type WorkloadComponents struct {
	pulumi.ResourceState
	Applied *Applied
}

// NewWorkloadComponents registers the component.
func NewWorkloadComponents(ctx *pulumi.Context, name string, args *WorkloadComponentsArgs, opts ...pulumi.ResourceOption) (*WorkloadComponents, error) {
	if err := args.Plan.Resolved(); err != nil {
		return nil, err
	}
	c := &WorkloadComponents{}
	if err := ctx.RegisterComponentResource(typeWorkloadComponents, name, c, opts...); err != nil {
		return nil, err
	}
	var err error
	c.Applied, err = kube.Apply(ctx, c, name, kube.Args{Target: args.Kubernetes, Set: args.Plan.Set, Prerequisites: args.Prerequisites})
	if err != nil {
		return nil, err
	}
	return c, ctx.RegisterResourceOutputs(c, c.Outputs())
}

// Outputs are the component's stack outputs.
func (c *WorkloadComponents) Outputs() pulumi.Map { return pulumi.Map{} }
