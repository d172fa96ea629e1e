package main

import (
	"slices"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/components"
	"github.com/gkegpu/gkegpu/config"
)

// program takes the network, the cluster and one pool, and leaves out Kueue and the gateway.
func program(plan *config.Plan) pulumi.RunFunc {
	return func(ctx *pulumi.Context) error {
		if err := components.CheckAuthCommand(plan.Cluster); err != nil {
			return err
		}
		network, err := components.NewNetwork(ctx, "network", &components.NetworkArgs{Plan: plan.Network})
		if err != nil {
			return err
		}
		cluster, err := components.NewGKECluster(ctx, "cluster", &components.GKEClusterArgs{
			Plan: plan.Cluster, Network: network.Primary, NodesAfter: network.Egress,
		}, pulumi.DependsOn(network.Ready))
		if err != nil {
			return err
		}
		pool, err := components.NewGPUPool(ctx, "pool", &components.GPUPoolArgs{
			Plan: plan.GPUPools[0], Cluster: cluster.Nodes,
		}, pulumi.DependsOn(slices.Concat(cluster.Ready, network.Egress)))
		if err != nil {
			return err
		}
		ctx.Export("connect", cluster.Outputs()["connect"])

		if err := allowOffice(ctx, network); err != nil {
			return err
		}
		return describePool(ctx, cluster, pool)
	}
}

// allowOffice adds a cloud resource of our own to a component's VPC.
func allowOffice(ctx *pulumi.Context, network *components.Network) error {
	_, err := compute.NewFirewall(ctx, "office-to-notebooks", &compute.FirewallArgs{
		Network:      network.Primary.Network,
		SourceRanges: pulumi.ToStringArray([]string{"192.168.0.0/24"}),
		Allows: compute.FirewallAllowArray{
			compute.FirewallAllowArgs{Protocol: pulumi.String("tcp"), Ports: pulumi.ToStringArray([]string{"8888"})},
		},
	})
	return err
}

// describePool adds an object of our own to the cluster, once the pool's nodes are there. The SDK's
// typed packages work as well, and take minutes to compile.
func describePool(ctx *pulumi.Context, cluster *components.GKECluster, pool *components.GPUPool) error {
	var configMap struct{ pulumi.CustomResourceState }
	return ctx.RegisterResource("kubernetes:core/v1:ConfigMap", "notebook-pool", pulumi.Map{
		"apiVersion": pulumi.String("v1"),
		"kind":       pulumi.String("ConfigMap"),
		"metadata":   pulumi.StringMap{"name": pulumi.String("notebook-pool")},
		"data":       pulumi.StringMap{"nodePool": pool.NodePools[0].Name},
	}, &configMap, pulumi.Provider(cluster.Kubernetes.Provider), pulumi.DependsOn(pool.Ready))
}
