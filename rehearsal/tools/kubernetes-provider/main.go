// Command pulumi-resource-kubernetes is Pulumi's Kubernetes provider. The module's own main
// package embeds generated files that are not published, so this one serves it instead.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	// The schema and the Terraform mapping serve code generation only, never a deployment.
	provider.Serve("kubernetes", version.Version, []byte("{}"), nil)
}
