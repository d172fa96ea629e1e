package components_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/components"
	"github.com/gkegpu/gkegpu/config"
)

// clusterWith is a cluster section that has an authorized network and these keys.
func clusterWith(keys string) string {
	return "gkegpu:cluster: {authorizedNetworks: [203.0.113.0/24], " + keys + "}\n"
}

// stackNamed parses a stack from its top-level keys, written at the left margin.
func stackNamed(t *testing.T, name, settings string) *config.Stack {
	t.Helper()
	settings = "\ngcp:project: test-project\ngcp:region: us-central1\n" + settings
	stack, err := config.Parse("Pulumi."+name+".yaml", []byte("config:"+strings.ReplaceAll(settings, "\n", "\n  ")))
	require.NoError(t, err)
	return stack
}

// installCommands leaves only these commands on the PATH. Nothing runs them.
func installCommands(t *testing.T, names ...string) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), 0o700))
	}
	t.Setenv("PATH", dir)
}

// lookups are the answers to look-ups, by function.
type lookups map[string]map[string]any

// infrastructure is the network, cluster and pools of a stack, registered under mocks.
type infrastructure struct {
	*engine
	outputs pulumi.Map // of the cluster
	err     error
}

func tryInfrastructure(plan *config.Plan, found lookups) infrastructure {
	e := &engine{
		outputs: func(args pulumi.MockResourceArgs, outputs resource.PropertyMap) {
			switch args.TypeToken {
			case "gcp:container/cluster:Cluster":
				outputs["endpoint"] = resource.NewProperty("127.0.0.1")
				outputs["masterAuth"] = resource.NewProperty(resource.PropertyMap{
					"clusterCaCertificate": resource.NewProperty(base64.StdEncoding.EncodeToString([]byte("the authority"))),
					"clientKey":            resource.MakeSecret(resource.NewProperty("the client key")),
				})
			case "random:index/randomId:RandomId":
				outputs["hex"] = resource.NewProperty(args.Name + "-hex")
			case "gcp:compute/address:Address":
				outputs["selfLink"] = resource.NewProperty(args.Name + "-link")
			}
		},
		call: func(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
			if args.Token == "gcp:organizations/getProject:getProject" {
				return resource.PropertyMap{"number": resource.NewProperty("1234")}, nil
			}
			return resource.NewPropertyMapFromMap(found[args.Token]), nil
		},
	}
	built := infrastructure{engine: e}
	built.err = e.run(func(ctx *pulumi.Context) error {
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
		built.outputs = cluster.Outputs()
		for _, pool := range plan.GPUPools {
			args := &components.GPUPoolArgs{Plan: pool, Cluster: cluster.Nodes, Networks: network.GPUNetworks}
			if _, err := components.NewGPUPool(ctx, "pool-"+pool.Name, args, pulumi.DependsOn(cluster.Ready)); err != nil {
				return err
			}
		}
		return nil
	})
	return built
}

func infrastructureIn(t *testing.T, settings string, found lookups) infrastructure {
	t.Helper()
	installCommands(t, config.DefaultAuthCommand)
	built := tryInfrastructure(planFrom(t, settings), found)
	require.NoError(t, built.err)
	return built
}

func infrastructureOf(t *testing.T, settings string) infrastructure {
	t.Helper()
	return infrastructureIn(t, settings, nil)
}

func (i infrastructure) cluster(t *testing.T) registration {
	t.Helper()
	return i.one(t, "cluster:Cluster", "")
}

func (i infrastructure) pool(t *testing.T, name string) registration {
	t.Helper()
	return i.one(t, ":NodePool", name)
}

func (i infrastructure) provider(t *testing.T) registration {
	t.Helper()
	return i.one(t, "providers:kubernetes", "")
}

// cloudResources leaves out components and providers.
func (i infrastructure) cloudResources() []registration {
	var found []registration
	for _, r := range i.registered {
		if r.Custom && r.Type != "pulumi:providers:kubernetes" {
			found = append(found, r)
		}
	}
	return found
}

// inputsAt gives one input of each resource.
func inputsAt(resources []registration, path string) []any {
	var values []any
	for _, r := range resources {
		values = append(values, r.input(path))
	}
	return values
}

const (
	getSubnetwork = "gcp:compute/getSubnetwork:getSubnetwork"
	getCluster    = "gcp:container/getCluster:getCluster"
	sharedVPC     = "existing: {name: shared, subnet: nodes, project: host-project}, controlPlaneRange: 172.16.9.0/28"
)

func sharedSubnet() map[string]any {
	return map[string]any{
		"network":               "https://www.googleapis.com/compute/v1/projects/host-project/global/networks/shared",
		"ipCidrRange":           "10.20.0.0/22",
		"privateIpGoogleAccess": true,
		"secondaryIpRanges":     []any{map[string]any{"rangeName": "pods", "ipCidrRange": "10.24.0.0/16"}},
	}
}
