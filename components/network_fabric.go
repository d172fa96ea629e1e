package components

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

// GPUNetworks are the extra VPCs and subnets that GPU machines attach to.
type GPUNetworks struct {
	// Ready is all of them.
	Ready []pulumi.Resource
}
