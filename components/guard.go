package components

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

const typeGuard = "gkegpu:components:DeletionGuard"

// NewDeletionGuard makes a destroy fail before it deletes anything.
//
// The engine finds that a resource is protected only on reaching it, by when the queues and models
// on a protected cluster would be gone. The guard is protected and depends on everything in last,
// so it is the first to be reached. It holds nothing in the cloud.
func NewDeletionGuard(ctx *pulumi.Context, name string, protected bool, last []pulumi.Resource) error {
	var guard pulumi.ResourceState
	if err := ctx.RegisterComponentResource(typeGuard, name, &guard, pulumi.Protect(protected), pulumi.DependsOn(last)); err != nil {
		return err
	}
	return ctx.RegisterResourceOutputs(&guard, nil)
}
