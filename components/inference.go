package components

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// InferenceGatewayArgs are the inputs of a InferenceGateway.
type InferenceGatewayArgs struct {
	Plan       config.InferencePlan
	Secrets    config.Secrets
	Kubernetes Kubernetes
	Network    PrimaryNetwork
	// Workloads is what the cluster runs already, whose webhooks may guard serving objects.
	Workloads     *Applied
	Prerequisites Prerequisites
}

// InferenceGateway is a component.
type InferenceGateway struct {
	pulumi.ResourceState
	Applied *Applied
}

// NewInferenceGateway registers the component.
func NewInferenceGateway(_ *pulumi.Context, _ string, _ *InferenceGatewayArgs, _ ...pulumi.ResourceOption) (*InferenceGateway, error) {
	return nil, errors.ErrUnsupported
}

// Outputs are the component's stack outputs.
func (c *InferenceGateway) Outputs() pulumi.Map { return nil }
