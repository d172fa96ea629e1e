// Package kube registers Kubernetes objects and Helm releases with Pulumi, one resource each.
package kube

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/manifests"
)

// Target is a cluster to apply to.
type Target struct {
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
	// Prerequisites are the resources behind the After names that are outside both sets.
	Prerequisites Resources
	// SecretData fills the stringData of Secrets whose values are not known to the plan.
	SecretData map[manifests.Ref]pulumi.StringMap
}

// Applied is a registered set.
type Applied struct {
	Resources Resources
}

// Apply registers a set under parent, each item with the dependencies that its content implies.
func Apply(_ *pulumi.Context, _ pulumi.Resource, _ string, _ Args) (*Applied, error) {
	return nil, errors.ErrUnsupported
}
