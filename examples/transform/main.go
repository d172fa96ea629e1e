// Command transform is a Pulumi program that uses the Network and GKECluster components, and sets
// what their keys do not cover.
package main

import (
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumiconfig "github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/gkegpu/gkegpu/components"
	"github.com/gkegpu/gkegpu/config"
)

func main() { pulumi.Run(deploy) }

func deploy(ctx *pulumi.Context) error {
	stack := config.Stack{
		Name:    ctx.Stack(),
		Project: pulumiconfig.Get(ctx, "gcp:project"),
		Region:  pulumiconfig.Get(ctx, "gcp:region"),
		Cluster: config.Cluster{
			Access:             config.Access{AuthorizedNetworks: []string{pulumiconfig.Get(ctx, "authorizedNetwork")}},
			DeletionProtection: new(false),
		},
	}
	plan, err := stack.Resolve()
	if err != nil {
		return err
	}
	if err := components.CheckAuthCommand(plan.Cluster); err != nil {
		return err
	}

	network, err := components.NewNetwork(ctx, "network", &components.NetworkArgs{Plan: plan.Network})
	if err != nil {
		return err
	}

	// A component's children are fields, so resources of your own can build on them.
	ssh, err := compute.NewFirewall(ctx, "ssh-through-iap", &compute.FirewallArgs{
		Project:      pulumi.String(plan.Project),
		Name:         pulumi.String(plan.ClusterName + "-ssh"),
		Network:      network.VPC.ID(),
		SourceRanges: pulumi.ToStringArray([]string{"35.235.240.0/20"}),
		TargetTags:   pulumi.ToStringArray([]string{plan.NodeTag()}),
		Allows: compute.FirewallAllowArray{
			compute.FirewallAllowArgs{Protocol: pulumi.String("tcp"), Ports: pulumi.ToStringArray([]string{"22"})},
		},
	})
	if err != nil {
		return err
	}

	// A transformation on a component sees each child before it is registered.
	cluster, err := components.NewGKECluster(ctx, "cluster", &components.GKEClusterArgs{
		Plan: plan.Cluster, Network: network.Primary, NodesAfter: append(network.Egress, ssh),
	}, pulumi.DependsOn(network.Ready), pulumi.Transformations([]pulumi.ResourceTransformation{customize}))
	if err != nil {
		return err
	}

	ctx.Export("kubeconfig", cluster.Kubernetes.Kubeconfig)
	ctx.Export("costAllocation", cluster.Cluster.CostManagementConfig.Enabled())
	return nil
}

// customize turns on cost allocation, and raises a kernel limit on every pool.
func customize(child *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
	switch args := child.Props.(type) {
	case *container.ClusterArgs:
		args.CostManagementConfig = &container.ClusterCostManagementConfigArgs{Enabled: pulumi.Bool(true)}
	case *container.NodePoolArgs:
		args.NodeConfig.(*container.NodePoolNodeConfigArgs).LinuxNodeConfig = &container.NodePoolNodeConfigLinuxNodeConfigArgs{
			Sysctls: pulumi.StringMap{"net.core.somaxconn": pulumi.String("8192")},
		}
	default:
		return nil
	}
	return &pulumi.ResourceTransformationResult{Props: child.Props, Opts: child.Opts}
}
