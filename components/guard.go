package components

import (
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
)

const (
	typeDeletionGuard = "gkegpu:components:DeletionGuard"
	typeProtection    = "gkegpu:components:DeletionProtection"
)

// guardedTypes are the resources that deletionProtection covers.
var guardedTypes = []string{"gcp:container/cluster:Cluster", "gcp:container/nodePool:NodePool"}

// DeletionGuard makes a run that would delete a protected cluster or pool fail before it deletes
// anything.
//
// The engine finds that a resource is protected only on reaching it, by when the queues and models
// on it are gone. So each cluster and pool gets a twin in the state that is protected like it and
// depends on everything. The engine reaches the twin first, and spares all that it depends on.
type DeletionGuard struct {
	mu   sync.Mutex
	seen []*pulumi.ResourceTransformationArgs
}

// NewDeletionGuard starts watching the program's resources. Call it first, and Register last.
func NewDeletionGuard(ctx *pulumi.Context) (*DeletionGuard, error) {
	guard := &DeletionGuard{}
	return guard, ctx.RegisterStackTransformation(func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		guard.mu.Lock()
		defer guard.mu.Unlock()
		guard.seen = append(guard.seen, args)
		return nil
	})
}

// Register adds the twins. They hold nothing in the cloud.
func (g *DeletionGuard) Register(ctx *pulumi.Context) error {
	g.mu.Lock()
	seen := slices.Clone(g.seen)
	g.mu.Unlock()

	var resources, components []pulumi.Resource
	for _, args := range seen {
		if _, custom := args.Resource.(pulumi.CustomResource); custom {
			resources = append(resources, args.Resource)
			continue
		}
		component, err := asWhole(ctx, args)
		if err != nil {
			return err
		}
		components = append(components, component)
	}

	// The full list is stored once, on the twins' parent: the engine follows it to see what to spare.
	// It orders deletions by direct dependencies only, for which a component stands for its children.
	var parent pulumi.ResourceState
	if err := ctx.RegisterComponentResource(typeDeletionGuard, "guard", &parent, pulumi.DependsOn(slices.Concat(resources, components))); err != nil {
		return err
	}
	for _, args := range seen {
		if !slices.Contains(guardedTypes, args.Type) {
			continue
		}
		guarded, err := pulumi.NewResourceOptions(args.Opts...)
		if err != nil {
			return err
		}
		options := []pulumi.ResourceOption{pulumi.Parent(&parent), pulumi.DependsOn(components), pulumi.Protect(guarded.Protect)}
		if err := ctx.RegisterComponentResource(typeProtection, args.Name, &pulumi.ResourceState{}, options...); err != nil {
			return err
		}
	}
	return nil
}

// asWhole returns a component in the form that is recorded as one dependency. The SDK lists a
// component's children instead, unless it was looked up by its URN.
func asWhole(ctx *pulumi.Context, component *pulumi.ResourceTransformationArgs) (pulumi.Resource, error) {
	registered, err := internals.UnsafeAwaitOutput(ctx.Context(), component.Resource.URN())
	if err != nil {
		return nil, err
	}
	var whole pulumi.ResourceState
	return &whole, ctx.RegisterComponentResource(component.Type, component.Name, &whole, pulumi.URN_(fmt.Sprint(registered.Value)))
}
