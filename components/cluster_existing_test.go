package components_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

func block(key string, value any) []any { return []any{map[string]any{key: value}} }

func foundPool(name string, nodesPerZone int, nodeConfig map[string]any) map[string]any {
	return map[string]any{
		"name": name, "nodeCount": nodesPerZone, "maxPodsPerNode": 110, "nodeConfigs": []any{nodeConfig},
		"nodeLocations": []any{"us-central1-a", "us-central1-b"},
	}
}

// platform is a cluster that has everything, but for the changes.
func platform(changes map[string]any) lookups {
	cluster := map[string]any{
		"masterVersion": "1.35.1-gke.1000", "endpoint": "127.0.0.1", "networkingMode": "VPC_NATIVE",
		"datapathProvider": "ADVANCED_DATAPATH", "enableMultiNetworking": true,
		"subnetwork":      "projects/host-project/regions/us-central1/subnetworks/nodes",
		"clusterIpv4Cidr": "10.24.0.0/16", "nodeLocations": []any{"us-central1-a", "us-central1-b"},
		"privateClusterConfigs":   block("masterIpv4CidrBlock", "172.16.9.0/28"),
		"workloadIdentityConfigs": block("workloadPool", "test-project.svc.id.goog"),
		"gatewayApiConfigs":       block("channel", "CHANNEL_STANDARD"),
		"releaseChannels":         block("channel", "REGULAR"),
		"monitoringConfigs":       block("managedPrometheuses", block("enabled", true)),
		"nodePools":               []any{foundPool("system", 1, nil)},
	}
	maps.Copy(cluster, changes)
	return lookups{getCluster: cluster, getSubnetwork: sharedSubnet()}
}

func onPlatform(keys string) string {
	return "gkegpu:cluster: {existing: {name: platform}, " + keys + "}\ngkegpu:network: {proxyRange: 10.30.0.0/23}\n"
}

func TestPoolsAreAddedToAnExistingCluster(t *testing.T) {
	built := infrastructureIn(t, onPlatform("")+spotH100s+firstModel, platform(nil))

	assert.Empty(t, built.all("cluster:Cluster"))
	assert.Empty(t, built.all("network:Network"))
	require.Len(t, built.all(":NodePool"), 1)
	pool := built.pool(t, "gpu")
	assert.Equal(t, "platform", pool.input("cluster"))
	assert.True(t, built.waitsFor(pool, built.one(t, ":IAMMember", "defaultnodeserviceaccount")))
	assert.Equal(t, "projects/test-project/locations/us-central1/clusters/platform", built.provider(t).input("clusterIdentifier"))
	assert.Equal(t, "projects/host-project/global/networks/shared", built.one(t, ":Subnetwork", "proxies").input("network"))

	webhooks := built.one(t, ":Firewall", "webhooks")
	assert.Equal(t, []any{"172.16.9.0/28"}, webhooks.input("sourceRanges"))
	assert.Equal(t, []any{"10.20.0.0/22", "10.24.0.0/16"}, webhooks.input("destinationRanges"))
	assert.Nil(t, webhooks.input("targetTags"), "the controllers run on the cluster's own nodes")

	// The next run finds the pool that this one made.
	ours := foundPool("gpu", 1, map[string]any{"tags": pool.input("nodeConfig.tags")})
	infrastructureIn(t, onPlatform("")+spotH100s, platform(map[string]any{"nodePools": []any{foundPool("system", 1, nil), ours}}))
}

func TestWhatAnExistingClusterLacksIsReportedBeforeAnythingIsCreated(t *testing.T) {
	const mega = "gkegpu:gpuPools: [{name: gpu, machineType: a3-megagpu-8g, zones: [us-central1-a], nodes: 2}]\n"
	until := time.Now().AddDate(0, 3, 0).UTC().Format(time.DateOnly)
	tainted := map[string]any{"effectiveTaints": block("effect", "NO_SCHEDULE")}
	installCommands(t, config.DefaultAuthCommand)

	for _, c := range []struct {
		settings string
		changes  map[string]any
		words    []string
	}{
		{onPlatform(""), map[string]any{"enableAutopilot": true}, []string{"gkegpu:cluster.existing", "Autopilot"}},
		{onPlatform(""), map[string]any{"networkingMode": "ROUTES"}, []string{"VPC-native"}},
		{onPlatform(""), map[string]any{"workloadIdentityConfigs": nil}, []string{"--workload-pool=test-project.svc.id.goog"}},
		{onPlatform(""), map[string]any{"nodePools": []any{foundPool("system", 1, tainted)}}, []string{"systemPool.enabled"}},
		{onPlatform("") + mega, map[string]any{"enableMultiNetworking": false}, []string{"gkegpu:gpuPools[0]", "multi-networking", "gpuDirect"}},
		{onPlatform("") + mega, map[string]any{"masterVersion": "1.31.0-gke.5"}, []string{"needs GKE 1.31.1-gke.2008000"}},
		{onPlatform("") + mega, map[string]any{"nodePools": []any{foundPool("gpu", 1, nil)}}, []string{`already has a node pool named "gpu"`}},
		{onPlatform("") + mega, map[string]any{"nodePools": []any{foundPool("system", 128, nil)}}, []string{"addresses for pods", "258 nodes"}},
		{
			onPlatform("") + spotH100s + firstModel, map[string]any{"gatewayApiConfigs": nil, "clusterIpv4Cidr": "10.24.0.0/24"},
			[]string{"gkegpu:inference", "--gateway-api=standard", "addresses for pods"},
		},
		{onPlatform("cpuPools: [{name: batch, nodes: 3}]"), nil, []string{"has 2 zones", "gkegpu:cluster.zones"}},
		{onPlatform("zones: [us-central1-a], cpuPools: [{name: batch, nodes: 3, autoUpgrade: false}]"), nil, []string{"release channel", `"batch"`}},
		{onPlatform(`freezeUntil: "` + until + `"`), nil, []string{"gkegpu:cluster.freezeUntil", "--add-maintenance-exclusion-end=" + until}},
	} {
		t.Run(strings.Join(c.words, " "), func(t *testing.T) {
			built := tryInfrastructure(planFrom(t, c.settings), platform(c.changes))
			for _, word := range c.words {
				assert.ErrorContains(t, built.err, word)
			}
			assert.Empty(t, inputsAt(built.cloudResources(), "name"))
		})
	}

	frozen := block("maintenanceExclusions", []any{map[string]any{
		"startTime": "2024-01-01T00:00:00Z", "endTime": until + "T00:00:00Z", "exclusionOptions": block("scope", "NO_MINOR_OR_NODE_UPGRADES"),
	}})
	infrastructureIn(t, onPlatform(`freezeUntil: "`+until+`"`), platform(map[string]any{"maintenancePolicies": frozen}))
}
