// Package kube registers Kubernetes objects and Helm releases with Pulumi, one resource each.
package kube

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/internal/kube/live"
	"github.com/gkegpu/gkegpu/manifests"
)

// Target is a cluster to apply to.
type Target struct {
	// Provider must have upsertExistingObjects on, so that a namespace or CRD that was kept, or an
	// object that an interrupted run left, can be taken up again. Apply refuses to take anybody else's.
	Provider   pulumi.ProviderResource
	Kubeconfig pulumi.StringOutput
}

// Resources holds the concrete resources behind each name.
type Resources map[manifests.Ref][]pulumi.Resource

// Args says what to apply, and where.
type Args struct {
	Target Target
	Set    manifests.Set
	// Earlier is what another component has applied to the same cluster. Its CRDs, namespaces,
	// charts and webhooks order this set too.
	Earlier *Applied
	// Prerequisites are the resources behind the After names that are outside both sets. A name that
	// has none stands for something that exists already.
	Prerequisites Resources
	// SecretData fills the stringData of Secrets whose values are not known to the plan.
	SecretData map[manifests.Ref]pulumi.StringMap
	// PodAnnotations go on every pod template of an object, so that a changed value rolls its pods.
	PodAnnotations map[manifests.Ref]pulumi.StringMap
	// Before is work on the live cluster that comes just before an object is created or updated.
	Before map[manifests.Ref]func(context.Context, *live.Cluster) error
}

// Applied is a registered set.
type Applied struct {
	Resources Resources
	set       manifests.Set
}

// applier registers the steps of one set.
type applier struct {
	Args
	ctx    *pulumi.Context
	parent pulumi.Resource
	name   string
	known  Resources // the prerequisites, and all that is registered so far
	hooks  *hooks
}

// Apply registers a set under parent, each item with the dependencies that its content implies.
// The name starts the name of each resource.
func Apply(ctx *pulumi.Context, parent pulumi.Resource, name string, args Args) (*Applied, error) {
	if args.Earlier == nil {
		args.Earlier = &Applied{}
	}
	steps, err := manifests.Order(args.Set, args.Earlier.set)
	if err != nil {
		return nil, err
	}
	a := &applier{Args: args, ctx: ctx, parent: parent, name: name, known: Resources{}}
	maps.Copy(a.known, args.Prerequisites)
	maps.Copy(a.known, args.Earlier.Resources)
	if a.hooks, err = a.registerHooks(); err != nil {
		return nil, err
	}
	applied := &Applied{Resources: Resources{}, set: args.Set}
	for _, step := range steps {
		resource, err := a.register(step)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.Ref, err)
		}
		refs := []manifests.Ref{step.Ref}
		for _, member := range step.Bundle {
			refs = append(refs, member.Ref())
		}
		for _, ref := range refs {
			a.known[ref] = []pulumi.Resource{resource}
			applied.Resources[ref] = a.known[ref]
		}
	}
	return applied, nil
}

func (a *applier) register(step manifests.Step) (pulumi.Resource, error) {
	var after []pulumi.Resource
	for _, ref := range step.After {
		after = append(after, a.known[ref]...)
	}
	opts := []pulumi.ResourceOption{pulumi.Parent(a.parent), pulumi.DependsOn(after)}
	inCluster := append([]pulumi.ResourceOption{pulumi.Provider(a.Target.Provider)}, opts...)
	switch {
	case step.Object != nil:
		return a.registerObject(step, inCluster)
	case step.Chart != nil:
		return a.registerChart(step, inCluster)
	case step.Bundle != nil:
		return a.registerBundle(step, inCluster)
	default:
		// One resource that stands for a whole source spares an edge between every pair of objects.
		return pulumi.NewStash(a.ctx, a.name+":"+string(step.Ref), &pulumi.StashArgs{Input: pulumi.String(step.Ref)}, opts...)
	}
}

// resource is any resource of the Kubernetes provider. The SDK's typed packages take minutes to compile.
type resource struct{ pulumi.CustomResourceState }

// registerResource calls the SDK from a new goroutine, which has no stack trace to record. Ours is the
// same for every object, and would be a third of a small one's state, which is rewritten at each step.
func (a *applier) registerResource(token, name string, inputs map[string]any, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	registered, done := &resource{}, make(chan error)
	go func() { done <- a.ctx.RegisterResource(token, name, untyped(inputs), registered, opts...) }()
	return registered, <-done
}

// untyped is a resource's inputs: plain values, with outputs at any depth.
type untyped map[string]any

// ElementType makes it a pulumi.Input.
func (untyped) ElementType() reflect.Type { return reflect.TypeFor[map[string]any]() }
