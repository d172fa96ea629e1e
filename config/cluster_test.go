package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

func TestClusterMistakesAreRefused(t *testing.T) {
	const limits = "cpu: {max: 100}, memoryGb: {max: 400}"
	for _, c := range []struct{ keys, key, words string }{
		{"zone: europe-west4-a, zones: [us-central1-a]", "zone", "not a zone of gcp:region"},
		{"zone: europe-west4-a", "zone", "not a zone of gcp:region"},
		{"zones: [us-central1-a, us-east1-b]", "zones[1]", "not a zone of gcp:region"},
		{"zones: [us-central1-a, us-central1-a]", "zones[1]", "twice"},
		{"maxPodsPerNode: 7", "maxPodsPerNode", "between 8 and 512"},
		{"version: latest", "version", "not a GKE version"},
		{`version: "1.34.1-gke"`, "version", "not a GKE version"},
		{"releaseChannel: REGULAR", "releaseChannel", `did you mean "regular"`},
		{"timeouts: {create: soon}", "timeouts.create", "not a duration"},
		{"securityGroup: admins@example.com", "securityGroup", "gke-security-groups@"},
		{`authCommand: ["", x]`, "authCommand[0]", "the program"},
		{"addons: {networkPolicy: false}", "addons.networkPolicy", "always enforces"},
		{"observability: {metrics: [DCGM], managedPrometheus: false}", "observability.metrics[0]", "managed Prometheus"},
		{"observability: {metrics: [], managedPrometheus: true}", "observability.metrics", "SYSTEM_COMPONENTS"},
		{"encryption: {key: my-key}", "encryption.key", "projects/P/locations/L"},
		{"encryption: {key: projects/p/locations/global/keyRings/r/cryptoKeys/k}", "encryption.key", "region, us-central1"},
		{"encryption: {enabled: false, key: projects/p/locations/us-central1/keyRings/r/cryptoKeys/k}", "encryption.key", "would not be used"},
		{"nodeAccount: {email: nodes}", "nodeAccount.email", "gserviceaccount.com"},
		{"nodeAccount: {email: short@my-project.iam.gserviceaccount.com}", "nodeAccount.email", "not the address"},
		{"nodeAccount: {roles: [viewer]}", "nodeAccount.roles[0]", "roles/"},
		{"nodeAccount: {scopes: [cloud-platform]}", "nodeAccount.scopes[0]", "https://www.googleapis.com/auth/"},
		{"workloadIdentities: [{name: a}, {name: a, namespace: default}]", "workloadIdentities[1].name", "same name"},
		{"workloadIdentities: [{name: a, namespace: Team}]", "workloadIdentities[0].namespace", "namespace"},
		{"autoProvisioning: {cpu: {max: 100}}", "autoProvisioning.memoryGb", "required"},
		{"autoProvisioning: {cpu: {min: 200, max: 100}, memoryGb: {max: 400}}", "autoProvisioning.cpu.min", "max, which is 100"},
		{"autoProvisioning: {cpu: {max: 39}, memoryGb: {max: 400}}", "autoProvisioning.cpu.max", "declared pools alone reach 40"},
		{"autoProvisioning: {cpu: {max: 100}, memoryGb: {max: 159}}", "autoProvisioning.memoryGb.max", "reach 160"},
		{"autoProvisioning: {" + limits + ", gpus: {nvidia-14: {max: 4}}}", "autoProvisioning.gpus.nvidia-14", `did you mean "nvidia-l4"`},
		{"autoProvisioning: {" + limits + ", gpus: {nvidia-l4: {max: 0}}}", "autoProvisioning.gpus.nvidia-l4.max", "required"},
		{"autoProvisioning: {" + limits + ", autoUpgrade: false}", "autoProvisioning.autoUpgrade", "release channel"},
	} {
		t.Run(c.keys, func(t *testing.T) { assertRefused(t, clusterWith(c.keys), "gkegpu:cluster."+c.key, c.words) })
	}
}

func TestEachWayToReachTheControlPlane(t *testing.T) {
	const private = "privateEndpoint: true, deployFromVpc: true"
	section := func(keys string) string { return "gkegpu:cluster: {" + keys + "}" }
	for _, keys := range []string{
		"authorizedNetworks: [203.0.113.7/32]",
		"authorizedNetworks: [203.0.113.7/32, 10.0.0.0/8], globalAccess: true, googleCloudAccess: true",
		"authorizedNetworks: [203.0.113.7/32], privateNodes: false",
		private,
		private + ", authorizedNetworks: [10.0.0.0/8, 100.64.0.0/24], globalAccess: true",
	} {
		assert.Empty(t, planFrom(t, section(keys)).Warnings, keys)
	}

	const public = "authorizedNetworks: [203.0.113.7/32], "
	for _, c := range []struct{ keys, key, words string }{
		{"name: bare", "authorizedNetworks", "public address"},
		{"authorizedNetworks: [203.0.113.7]", "authorizedNetworks[0]", "203.0.113.7/32"},
		{"authorizedNetworks: [203.0.113.7/24]", "authorizedNetworks[0]", "203.0.113.0/24"},
		{"authorizedNetworks: [" + strings.Repeat("203.0.113.7/32,", 101) + "]", "authorizedNetworks", "at most 100"},
		{"privateEndpoint: true", "privateEndpoint", "deployFromVpc"},
		{private + ", authorizedNetworks: [10.0.0.0/8, 203.0.113.7/32]", "authorizedNetworks[1]", "only private ranges"},
		{private + ", authorizedNetworks: [10.0.0.0/7]", "authorizedNetworks[0]", "only private ranges"},
		{private + ", privateNodes: false", "privateEndpoint", "private nodes"},
		{private + ", googleCloudAccess: true", "googleCloudAccess", "no public address"},
		{public + "deployFromVpc: true", "deployFromVpc", "no effect"},
		{public + "privateNodes: false, globalAccess: true", "globalAccess", "private nodes"},
	} {
		t.Run(c.words, func(t *testing.T) { assertRefused(t, section(c.keys), "gkegpu:cluster."+c.key, c.words) })
	}

	assertWarnedAt(t, section("authorizedNetworks: [0.0.0.0/0]"), "gkegpu:cluster.authorizedNetworks[0]", "whole internet")
	assertWarnedAt(t, section("authorizedNetworks: [10.0.0.0/8]"), "gkegpu:cluster.authorizedNetworks", "every range is private")
}

func TestThePlaceholderNetworkPassesAndIsListed(t *testing.T) {
	placeholders := planFrom(t, "gkegpu:cluster: {authorizedNetworks: ["+config.PlaceholderNetwork+"]}").Placeholders
	require.Len(t, placeholders, 1)
	assert.Equal(t, "gkegpu:cluster.authorizedNetworks[0]", placeholders[0].Key)
}

func TestTheDefaultIsAChannelWithoutAVersion(t *testing.T) {
	cluster := planFrom(t, "").Cluster
	assert.Equal(t, "REGULAR", cluster.ReleaseChannel)
	assert.Empty(t, cluster.Version)
	assertWarnedAt(t, clusterWith(`version: "1.34.1-gke.1829001"`), "gkegpu:cluster.version", "withdraws")
}

func TestObservability(t *testing.T) {
	plan := func(keys string) config.ObservabilityPlan {
		return planFrom(t, clusterWith("observability: {"+keys+"}")).Cluster.Observability
	}
	assert.Contains(t, plan("").Metrics, "DCGM")
	assert.Equal(t, []string{"SYSTEM_COMPONENTS", "APISERVER"}, plan("logs: [APISERVER, SYSTEM_COMPONENTS, APISERVER]").Logs)
	assert.Equal(t, []string{"SYSTEM_COMPONENTS"}, plan("managedPrometheus: false").Metrics)
	assert.Equal(t, config.ObservabilityPlan{}, plan("logs: [], metrics: []"))
}

func TestADomainScopedProjectHasOtherAccountAddresses(t *testing.T) {
	stack := stackFrom(t, "")
	stack.Project = "example.com:research"
	plan, err := stack.Resolve()
	require.NoError(t, err)
	account := plan.Cluster.NodeAccount
	assert.Equal(t, account.ID+"@research.example.com.iam.gserviceaccount.com", account.Email)
}

func TestCPUPoolMistakesAreRefused(t *testing.T) {
	for _, c := range []struct{ keys, key, words string }{
		{"maxNodes: 3", "name", "required"},
		{"name: system, maxNodes: 3", "name", "same name"},
		{"name: default-pool, maxNodes: 3", "name", "deletes a pool of this name"},
		{"name: Batch, maxNodes: 3", "name", "batch"},
		{"name: a", "nodes", "no size"},
		{"name: a, minNodes: 1", "maxNodes", "no implicit maximum"},
		{"name: a, nodes: 3, maxNodes: 6", "nodes", "fight the autoscaler"},
		{"name: a, minNodes: 4, maxNodes: 3", "minNodes", "maxNodes, which is 3"},
		{"name: a, maxNodes: 0", "maxNodes", "at least 1"},
		{"name: a, nodes: -3", "nodes", "at least 0"},
		{"name: a, nodes: 4", "nodes", "use 3 or 6"},
		{"name: a, nodes: 1001, zones: [us-central1-a]", "nodes", "at most 1000"},
		{"name: a, maxNodes: 9223372036854775807", "maxNodes", "3000 in all"},
		{"name: a, nodes: 1, zones: [us-east1-b]", "zones[0]", "not a zone"},
	} {
		t.Run(c.keys, func(t *testing.T) {
			assertRefused(t, clusterWith("cpuPools: [{"+c.keys+"}]"), "gkegpu:cluster.cpuPools[0]."+c.key, c.words)
		})
	}

	for _, c := range []struct{ keys, key, words string }{
		{"machineType: g2-standard-4", "machineType", "gkegpu:gpuPools"},
		{"machineType: large, diskType: hyperdisk-balanced", "machineType", "e2-standard-4"},
		{"machineType: n4-standard-4, diskType: pd-balanced", "diskType", "use hyperdisk-balanced"},
		{"diskType: hyperdisk-balanced", "diskType", "use pd-balanced"},
		{"diskType: ssd", "diskType", "pd-ssd"},
		{"diskSizeGb: 5", "diskSizeGb", "between 10"},
		{"localSsds: 1", "localSsds", "takes no local SSDs"},
		{"machineType: c3-standard-8-lssd", "localSsds", "always has local SSDs"},
		{"maxPodsPerNode: 513", "maxPodsPerNode", "between 8 and 512"},
		{`labels: {"a b": c}`, "labels.a b", "refuses this key"},
		{`labels: {team: "a b"}`, "labels.team", "refuses this value"},
		{"labels: {node-role.kubernetes.io/worker: yes-please}", "labels.node-role.kubernetes.io/worker", "prefix of your own"},
		{"labels: {cloud.google.com/gke-nodepool: b}", "labels.cloud.google.com/gke-nodepool", "prefix of your own"},
		{"taints: [{key: a, value: x}, {key: a, value: z}]", "taints[1].key", "same key and effect"},
		{"autoUpgrade: false", "autoUpgrade", "release channel"},
		{`version: "1.34"`, "version", "release channel"},
		{`version: "1.34", autoUpgrade: true`, "version", "remove version or autoUpgrade"},
		{"maxSurge: 0, maxUnavailable: 0", "maxUnavailable", "1 to 20"},
		{"maxSurge: 15, maxUnavailable: 15", "maxUnavailable", "30 nodes at once"},
		{"serviceAccount: me@example.com", "serviceAccount", "service account"},
	} {
		t.Run(c.keys, func(t *testing.T) {
			assertRefused(t, clusterWith("cpuPools: [{name: a, maxNodes: 3, "+c.keys+"}]"), "gkegpu:cluster.cpuPools[0]."+c.key, c.words)
		})
	}
	assertRefused(t, clusterWith(`releaseChannel: none, version: "1.34", cpuPools: [{name: a, maxNodes: 3, version: "1.35"}]`),
		"gkegpu:cluster.cpuPools[0].version", "control plane's version")
	assertWarnedAt(t, clusterWith("cpuPools: [{name: a, maxNodes: 3, machineType: e3-standard-4}]"), "gkegpu:cluster.cpuPools[0].machineType", "e2")
}

func TestTheSystemPoolsSize(t *testing.T) {
	for keys, want := range map[string]string{
		"":                             "autoscaled true, 3 to 10, 1 a zone",
		"zone: us-central1-a":          "autoscaled true, 2 to 10, 2 a zone",
		"systemPool: {maxNodes: 2}":    "autoscaled true, 2 to 2, 0 a zone",
		"systemPool: {minNodes: 6}":    "autoscaled true, 6 to 10, 2 a zone",
		"systemPool: {nodes: 6}":       "autoscaled false, 6 to 6, 2 a zone",
		"systemPool: {name: services}": "autoscaled true, 3 to 10, 1 a zone",
	} {
		pool := planFrom(t, clusterWith(keys)).Cluster.SystemPool
		assert.Equal(t, want, fmt.Sprintf("autoscaled %t, %d to %d, %d a zone", pool.Autoscaled, pool.MinNodes, pool.MaxNodes, pool.NodesPerZone()), keys)
	}
}

func TestTheSystemPoolCanGiveWayToAnother(t *testing.T) {
	const other = ", cpuPools: [{name: a, nodes: 3}]"
	assert.Nil(t, planFrom(t, clusterWith("systemPool: {enabled: false}"+other)).Cluster.SystemPool)
	assertRefused(t, clusterWith("systemPool: {enabled: false, maxNodes: 4}"+other), "gkegpu:cluster.systemPool", "no effect")
	for keys, key := range map[string]string{"enabled: false": "enabled", "nodes: 0": "nodes"} {
		problems := problemsOf(t, stackFrom(t, clusterWith("systemPool: {"+keys+"}")))
		assert.Contains(t, problems.Error(), "gkegpu:cluster.systemPool."+key)
		assert.Contains(t, problems.Error(), "the cluster's DNS")
	}
}

func TestAnExistingClusterTakesNoSettingThatWouldChangeIt(t *testing.T) {
	const existing = "gkegpu:cluster: {existing: {name: platform%s}%s}\n"
	plain := fmt.Sprintf(existing, "", "")
	assert.Nil(t, planFrom(t, plain).Cluster.SystemPool)
	assertRefused(t, fmt.Sprintf(existing, "", ", releaseChannel: rapid"), "gkegpu:cluster.releaseChannel", "never changed")
	assertRefused(t, fmt.Sprintf(existing, "", ", authorizedNetworks: [203.0.113.0/24]"), "gkegpu:cluster.authorizedNetworks", "never changed")
	assertRefused(t, fmt.Sprintf(existing, ", location: europe-west4", ""), "gkegpu:cluster.existing.location", "gcp:region")
	assertRefused(t, plain+"gkegpu:network: {podRange: 10.4.0.0/14}", "gkegpu:network.podRange", "its own network")
	assertRefused(t, plain+`gkegpu:gpuPools: [{name: gpu, machineType: a3-highgpu-2g, zones: [us-central1-a], nodes: 1, capacity: spot}]
gkegpu:inference: {models: [{name: chat, model: Qwen/Qwen3-8B, pool: gpu}]}`, "gkegpu:network.proxyRange", "proxy-only subnet")
}

func TestAVersionTooOldForAMachineIsRefused(t *testing.T) {
	settings := func(version string) string {
		return clusterWith(`version: "`+version+`"`) + "gkegpu:gpuPools: [{name: gpu, machineType: a3-megagpu-8g, zones: [us-central1-a], nodes: 1}]"
	}
	for _, version := range []string{"1.31", "1.31.1", "1.31.1-gke.2008000", "1.33.0-gke.1", "1.100"} {
		planFrom(t, settings(version))
	}
	for version, floor := range map[string]string{"1.29": "1.30.4-gke.1129000", "1.31.0": "1.31.1-gke.2008000", "1.31.1-gke.999": "1.31.1-gke.2008000"} {
		assertRefused(t, settings(version), "gkegpu:cluster.version", "a3-megagpu-8g", floor)
	}
}

func TestAWorkloadIdentityHasItsKubernetesAccount(t *testing.T) {
	plan := planFrom(t, clusterWith("workloadIdentities: [{name: trainer, namespace: research}, {name: default, email: node}]"))
	annotated, kept := map[string]string{}, false
	for _, object := range plan.Workloads.Objects {
		if object.GetKind() == "ServiceAccount" {
			annotated[object.GetNamespace()+"/"+object.GetName()] = object.GetAnnotations()["iam.gke.io/gcp-service-account"]
			assert.Equal(t, object.GetName() == "default", object.Patch, "only an account that Kubernetes makes is patched")
		}
		kept = kept || object.GetKind() == "Namespace" && object.GetName() == "research" && object.Keep
	}
	assert.Equal(t, plan.Cluster.WorkloadIdentities[0].Account.Email, annotated["research/trainer"])
	assert.Equal(t, plan.Cluster.NodeAccount.Email, annotated["default/default"])
	assert.True(t, kept, "the namespace is made, and outlives the identity")
}

func TestTheSmallestDefaultSystemPoolHoldsTheControllersAndFourPickers(t *testing.T) {
	settings := `gkegpu:workloads: {leaderWorkerSet: {enabled: true}}
gkegpu:gpuPools: [{name: gpu, machineType: a3-highgpu-4g, zones: [us-central1-a], nodes: 1, capacity: spot}]
gkegpu:inference:
  models:
`
	for i := range 4 {
		settings += fmt.Sprintf("    - {name: m%d, model: Qwen/Qwen3-8B, pool: gpu, gpus: 1}\n", i)
	}
	least := planFrom(t, settings).Cluster.SystemPool.MinNodes
	planFrom(t, settings+clusterWith(fmt.Sprintf("systemPool: {maxNodes: %d}", least)))
	assertRefused(t, settings+clusterWith("systemPool: {maxNodes: 1, machineType: e2-standard-2}"), "gkegpu:cluster.systemPool", "is full at 1 node")
}
