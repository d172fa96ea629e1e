// Command inline is an Automation API program that composes single gkegpu components with
// resources of its own. It needs no Pulumi.yaml, no stack file and no checkout.
//
//	inline -project ID -authorized-network RANGE [-destroy]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optdestroy"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"

	"github.com/gkegpu/gkegpu/config"
)

func main() {
	project := flag.String("project", "", "the Google Cloud project")
	network := flag.String("authorized-network", "", "the range from which this program reaches the cluster")
	destroy := flag.Bool("destroy", false, "destroy the stack")
	flag.Parse()

	pool := config.GPUPool{Name: "gpu", MachineType: "g2-standard-8", Zones: []string{"us-central1-a"}}
	pool.Nodes = new(1)
	settings := &config.Stack{Name: "notebooks", Project: *project, Region: "us-central1", GPUPools: []config.GPUPool{pool}}
	settings.Cluster.AuthorizedNetworks = []string{*network}
	settings.Cluster.DeletionProtection = new(false)
	if err := run(settings, *destroy); err != nil {
		fmt.Fprintln(os.Stderr, err) // The Pulumi SDK silences the log package.
		os.Exit(1)
	}
}

func run(settings *config.Stack, destroy bool) error {
	// A component takes its part of a plan, so every rule has run before anything is registered.
	plan, err := settings.Resolve()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	stack, err := auto.UpsertStackInlineSource(ctx, settings.Name, "inline-example", program(plan))
	if err != nil {
		return err
	}
	if destroy {
		_, err := stack.Destroy(ctx, optdestroy.ProgressStreams(os.Stderr), optdestroy.Remove())
		return err
	}
	err = stack.SetAllConfig(ctx, auto.ConfigMap{
		"gcp:project": {Value: plan.Project},
		"gcp:region":  {Value: plan.Region},
		// An object without the cluster's provider would go to whichever cluster kubectl points at.
		"pulumi:disable-default-providers": {Value: `["kubernetes"]`},
	})
	if err != nil {
		return err
	}
	result, err := stack.Up(ctx, optup.ProgressStreams(os.Stderr))
	if err != nil {
		return err
	}
	fmt.Println(result.Outputs["connect"].Value)
	return nil
}
