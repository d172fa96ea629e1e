package config_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

// clusterWith is a cluster section that has an authorized network and these keys.
func clusterWith(keys string) string {
	return "gkegpu:cluster: {authorizedNetworks: [203.0.113.0/24], " + keys + "}\n"
}

// assertWarnedAt expects a warning at key whose message holds each of the words.
func assertWarnedAt(t *testing.T, settings, key string, words ...string) {
	t.Helper()
	warnings := planFrom(t, settings).Warnings
	for _, warning := range warnings {
		if warning.Key == key {
			for _, word := range words {
				assert.Contains(t, warning.String(), word)
			}
			return
		}
	}
	assert.Fail(t, "no warning at "+key, warnings.Error())
}

func primaryRanges(p config.NetworkPlan) []netip.Prefix {
	return []netip.Prefix{p.NodeRange, p.PodRange, p.ServiceRange, p.ProxyRange, p.ControlPlaneRange}
}

const sharedVPC = "existing: {name: shared, subnet: nodes, project: host-project}, controlPlaneRange: 172.16.9.0/28"

func TestNetworkMistakesAreRefused(t *testing.T) {
	for _, c := range []struct{ keys, key, words string }{
		{"nodeRange: 10.0.0.0", "nodeRange", "10.0.0.0/32"},
		{"nodeRange: ten", "nodeRange", "not an IPv4 range"},
		{`nodeRange: "fd00::/64"`, "nodeRange", "not an IPv4 range"},
		{"nodeRange: 10.0.0.1/20", "nodeRange", "write 10.0.0.0/20"},
		{"nodeRange: 10.0.0.0/30", "nodeRange", "between a /8 and a /29"},
		{"nodeRange: 169.254.0.0/20", "nodeRange", "169.254.0.0/16"},
		{"serviceRange: 10.8.0.0/15", "serviceRange", "between a /16 and a /28"},
		{"serviceRange: 10.8.0.0/29", "serviceRange", "between a /16 and a /28"},
		{"proxyRange: 10.9.0.0/27", "proxyRange", "/26"},
		{"controlPlaneRange: 172.16.0.0/24", "controlPlaneRange", "exactly a /28"},
		{"controlPlaneRange: 172.16.0.8/28", "controlPlaneRange", "write 172.16.0.0/28"},
		{"controlPlaneRange: 172.17.0.0/28", "controlPlaneRange", "172.17.0.0/16"},
		{"podRange: 10.8.0.0/16, serviceRange: 10.8.0.0/16", "serviceRange", "overlaps gkegpu:network.podRange, 10.8.0.0/16"},
		{"nodeRange: 10.8.0.0/16, controlPlaneRange: 10.8.255.240/28", "controlPlaneRange", "overlaps gkegpu:network.nodeRange"},
		{"podRangeName: both, serviceRangeName: both", "serviceRangeName", "a range each"},
		{"podRangeName: Pods", "podRangeName", "rename it"},
		{"proxySubnet: proxies", "proxySubnet", "a new network"},
		{"nat: {addresses: 0}", "nat.addresses", "between 1 and 300"},
		{"nat: {enabled: false, addresses: 2}", "nat.addresses", "no NAT"},
		{"firewall: {webhookPorts: [443, 70000]}", "firewall.webhookPorts[1]", "65535"},
		{"firewall: {enabled: false, shadow: true}", "firewall.shadow", "no effect"},
		{"existing: {name: shared}, controlPlaneRange: 172.16.9.0/28", "existing.subnet", "required"},
		{"existing: {name: shared, subnet: nodes}", "controlPlaneRange", "/28"},
		{"existing: {name: own, subnet: nodes, grants: true}, controlPlaneRange: 172.16.9.0/28", "existing.grants", "only a Shared VPC"},
		{sharedVPC + ", podRange: 10.4.0.0/14", "podRange", "the existing subnet decides"},
		{sharedVPC + ", proxySubnet: proxies", "proxyRange", "the range of proxies"},
	} {
		t.Run(c.keys, func(t *testing.T) {
			assertRefused(t, "gkegpu:network: {"+c.keys+"}", "gkegpu:network."+c.key, c.words)
		})
	}
	assertRefused(t, clusterWith("privateNodes: false")+"gkegpu:network: {controlPlaneRange: 172.16.0.0/28}",
		"gkegpu:network.controlPlaneRange", "private nodes")
}

func TestPublicAddressesInASubnetGetAWarning(t *testing.T) {
	assertWarnedAt(t, "gkegpu:network: {nodeRange: 192.169.0.0/20}", "gkegpu:network.nodeRange", "public addresses")
}

func TestDefaultRanges(t *testing.T) {
	assert.Equal(t, "[10.0.0.0/20 10.4.0.0/14 10.0.32.0/20 10.0.48.0/23 172.16.0.32/28]", fmt.Sprint(primaryRanges(planFrom(t, "").Network)))
}

func TestDefaultRangesMoveAsideForStatedOnes(t *testing.T) {
	for _, keys := range []string{
		"nodeRange: 10.0.0.0/16", "podRange: 10.0.0.0/8", "podRange: 172.16.0.0/12", "serviceRange: 10.4.0.0/16",
		"podRange: 10.0.0.0/8, nodeRange: 172.16.0.0/12, serviceRange: 192.168.0.0/16",
	} {
		ranges := primaryRanges(planFrom(t, "gkegpu:network: {"+keys+"}").Network)
		for i, r := range ranges {
			require.True(t, r.IsValid(), keys)
			for _, other := range ranges[:i] {
				assert.False(t, r.Overlaps(other), "%s: %s overlaps %s", keys, r, other)
			}
		}
	}
}

func TestRangesMustHoldEveryPoolAtItsLargestWithSurge(t *testing.T) {
	stack := func(network string, maxNodes, maxPods int) string {
		return fmt.Sprintf("gkegpu:network: {%s}\n", network) +
			clusterWith(fmt.Sprintf("systemPool: {maxNodes: %d, maxPodsPerNode: %d, maxSurge: 1, zones: [us-central1-a]}", maxNodes, maxPods))
	}
	for _, c := range []struct {
		name, network   string
		fits, maxPods   int
		key, wantPrefix string
	}{
		{"110 pods take a /24", "podRange: 10.8.0.0/20", 15, 110, "podRange", "/19"},
		{"128 pods take a /24", "podRange: 10.8.0.0/20", 15, 128, "podRange", "/19"},
		{"129 pods take a /23", "podRange: 10.8.0.0/20", 7, 129, "podRange", "/19"},
		{"64 pods take a /25", "podRange: 10.8.0.0/20", 31, 64, "podRange", "/19"},
		{"32 pods take a /26", "podRange: 10.8.0.0/20", 63, 32, "podRange", "/19"},
		{"a subnet loses four addresses", "nodeRange: 10.8.0.0/27", 27, 110, "nodeRange", "/26"},
	} {
		t.Run(c.name, func(t *testing.T) {
			planFrom(t, stack(c.network, c.fits, c.maxPods))
			assertRefused(t, stack(c.network, c.fits+1, c.maxPods), "gkegpu:network."+c.key, "use a "+c.wantPrefix+" or larger")
		})
	}
}

func TestThePodRangeMustHoldTheFirstPoolThatGKEMakes(t *testing.T) {
	const small = "gkegpu:network: {podRange: 10.8.0.0/24}\n"
	const oneNode = "systemPool: {nodes: 1, zones: [us-central1-a], maxPodsPerNode: 32}"
	assertRefused(t, small+clusterWith(oneNode), "gkegpu:network.podRange", "256 addresses", "768 are needed", "/22")
	planFrom(t, small+clusterWith(oneNode+", zone: us-central1-a"))
}

func TestAddressUseIsReported(t *testing.T) {
	assert.Equal(t, []config.AddressUse{
		{Name: "nodes", Range: "10.0.0.0/20", Needed: 13, Available: 4092},
		{Name: "pods", Range: "10.4.0.0/14", Needed: 13 * 256, Available: 1 << 18},
	}, planFrom(t, "").Network.Addresses)
}

func TestAutoProvisioningBeyondThePodRangeGetsAWarning(t *testing.T) {
	assertWarnedAt(t, "gkegpu:network: {podRange: 10.8.0.0/20}\n"+clusterWith("autoProvisioning: {cpu: {max: 1000}, memoryGb: {max: 4000}}"),
		"gkegpu:network.podRange", "auto-provisioning", "/17")
}

func TestFirewallRules(t *testing.T) {
	roles := func(settings string) string {
		var roles []string
		for _, rule := range planFrom(t, settings).Network.FirewallRules() {
			assert.NotEmpty(t, rule.Peers, "%s would admit the internet", rule.Role)
			roles = append(roles, rule.Role)
		}
		return strings.Join(roles, " ")
	}
	const all = "gkegpu:network: {firewall: {intraCluster: true, shadow: true}}\n"
	assert.Equal(t, "webhooks load-balancers", roles(""))
	assert.Equal(t, "webhooks load-balancers intra-cluster shadow-pods shadow-nodes shadow-control-plane", roles(all))
	assert.Equal(t, "load-balancers intra-cluster shadow-pods shadow-nodes", roles(all+clusterWith("privateNodes: false")))
	assert.Empty(t, roles("gkegpu:network: {firewall: {enabled: false}}"))
}

func foundSubnet() config.FoundNetwork {
	return config.FoundNetwork{
		Project: "host-project", Name: "shared", Subnet: "nodes", GoogleAccess: true, NodeRange: netip.MustParsePrefix("10.20.0.0/22"),
		SecondaryRanges: map[string]netip.Prefix{"pods": netip.MustParsePrefix("10.24.0.0/16")},
	}
}

func TestAnExistingSubnetCompletesThePlan(t *testing.T) {
	plan, err := planFrom(t, "gkegpu:network: {"+sharedVPC+"}").Network.In(foundSubnet())
	require.NoError(t, err)
	assert.Equal(t, config.AddressUse{Name: "pods", Range: "10.24.0.0/16", Needed: 13 * 256, Available: 1 << 16}, plan.Addresses[1])
	assert.Nil(t, plan.NAT)
}

func TestWhatAnExistingSubnetLacksIsReported(t *testing.T) {
	pods := func(name, cidr string) func(*config.FoundNetwork) {
		return func(f *config.FoundNetwork) {
			f.SecondaryRanges = map[string]netip.Prefix{name: netip.MustParsePrefix(cidr)}
		}
	}
	for _, c := range []struct {
		keys       string
		change     func(*config.FoundNetwork)
		key, words string
	}{
		{"", func(f *config.FoundNetwork) { f.Name = "other" }, "existing.subnet", "in the VPC other"},
		{"", func(f *config.FoundNetwork) { f.GoogleAccess = false }, "existing.subnet", "--enable-private-ip-google-access"},
		{"", func(f *config.FoundNetwork) { f.NodeRange = netip.MustParsePrefix("10.20.0.0/29") }, "existing.subnet", "use a /27 or larger"},
		{"", func(f *config.FoundNetwork) { f.SecondaryRanges = nil }, "podRangeName", "no secondary range"},
		{"", pods("pod", "10.24.0.0/16"), "podRangeName", `did you mean "pod"`},
		{"", pods("pods", "10.24.0.0/22"), "podRangeName", "use a /20 or larger"},
		{"", pods("pods", "172.16.0.0/16"), "controlPlaneRange", "overlaps the secondary range pods"},
		{"serviceRangeName: services", func(*config.FoundNetwork) {}, "serviceRangeName", "no secondary range of this name"},
		{"proxyRange: 10.20.0.0/23", func(*config.FoundNetwork) {}, "proxyRange", "overlaps the subnet nodes"},
		{
			"proxyRange: 10.30.0.0/23, proxySubnet: proxies",
			func(f *config.FoundNetwork) { f.ProxyRange = netip.MustParsePrefix("10.31.0.0/23") }, "proxyRange", "set it to 10.31.0.0/23",
		},
	} {
		t.Run(c.words, func(t *testing.T) {
			found := foundSubnet()
			c.change(&found)
			_, err := planFrom(t, "gkegpu:network: {"+sharedVPC+", "+c.keys+"}").Network.In(found)
			var problems config.Problems
			require.ErrorAs(t, err, &problems)
			require.Len(t, problems, 1, problems.Error())
			assert.Equal(t, "gkegpu:network."+c.key, problems[0].Key)
			assert.Positive(t, problems[0].Line)
			assert.Contains(t, problems[0].String(), c.words)
		})
	}
}

func TestExtraNetworksAreCutFromOneRange(t *testing.T) {
	subnets := func(count int) string {
		var ranges []string
		settings := fmt.Sprintf("gkegpu:network: {extraNetworks: [{name: data, count: %d, range: 172.20.0.0/16}]}", count)
		for _, vpc := range planFrom(t, settings).Network.ExtraNetworks {
			ranges = append(ranges, vpc.Role+" "+vpc.Subnets[0].Range.String())
		}
		return strings.Join(ranges, ", ")
	}
	assert.Equal(t, "data-1 172.20.0.0/20, data-2 172.20.16.0/20", subnets(2))
	assert.True(t, strings.HasPrefix(subnets(16), subnets(2)), "more VPCs move none")
	assert.True(t, strings.HasSuffix(subnets(16), "data-16 172.20.240.0/20"))
}

func TestExtraNetworkMistakesAreRefused(t *testing.T) {
	const at, data = "gkegpu:network.extraNetworks", "{name: data, range: 172.20.0.0/16, count: 4}"
	networks := func(entries string) string { return "gkegpu:network: {extraNetworks: [" + entries + "]}\n" }
	pool := func(keys string) string { return clusterWith("cpuPools: [{name: a, maxNodes: 30, " + keys + "}]") }
	gpus := func(keys string) string {
		return "gkegpu:gpuPools: [{name: gpu, zones: [us-central1-a], nodes: 1, " + keys + "}]"
	}
	for _, c := range []struct{ settings, key, words string }{
		{networks("{name: data}"), at + "[0].range", "no addresses"},
		{networks("{name: data, range: 172.20.0.0/16, count: 17}"), at + "[0].range", "use a /15"},
		{networks("{name: data, range: 172.20.0.0/16, count: 1000000}"), at + "[0].count", "between 1 and 64"},
		{networks("{name: data, range: 172.20.0.0/16, prefixLength: 12}"), at + "[0].prefixLength", "between 16 and 29"},
		{networks("{name: data, range: 172.16.0.0/12}"), at + "[0].range", "overlaps the control plane's range"},
		{networks(data + ", {name: more, range: 172.20.128.0/20}"), at + "[1].range", "overlaps " + at + "[0].range"},
		{networks("{name: gvnic, range: 172.20.0.0/16}"), at + "[0].name", "GPUDirect"},
		{networks("{name: data, vpc: storage}"), at + "[0]", "both vpc and subnet"},
		{networks("{name: data, vpc: storage, subnet: storage, count: 2}"), at + "[0].count", "no effect"},
		{networks(data) + clusterWith("dataplane: legacy"), "gkegpu:cluster.dataplane", at},
		{networks(data) + pool("extraNetworks: [date]"), "gkegpu:cluster.cpuPools[0].extraNetworks[0]", `did you mean "data"`},
		{networks(data) + pool("extraNetworks: [data]"), "gkegpu:cluster.cpuPools[0].extraNetworks", "e2-standard-4 takes 3"},
		{networks("{name: data, range: 172.20.0.0/27}") + pool("extraNetworks: [data]"), at + "[0].prefixLength", "/26"},
		{networks(data) + gpus("machineType: a3-megagpu-8g, extraNetworks: [data]"), "gkegpu:gpuPools[0].extraNetworks", "gpuDirect"},
		{networks("{name: data, range: 10.112.0.0/20}") + gpus("machineType: a3-megagpu-8g"), at + "[0].range", "overlaps the subnet vpc1"},
	} {
		t.Run(c.words, func(t *testing.T) { assertRefused(t, c.settings, c.key, c.words) })
	}
}

func TestGPUSubnetsKeepClearOfAnExistingOne(t *testing.T) {
	found := foundSubnet()
	found.NodeRange = netip.MustParsePrefix("10.112.0.0/16")
	plan := planFrom(t, "gkegpu:network: {"+sharedVPC+"}\ngkegpu:gpuPools: [{name: gpu, machineType: a3-megagpu-8g, zones: [us-central1-a], nodes: 1}]")
	_, err := plan.Network.In(found)
	require.ErrorContains(t, err, `gkegpu:network.gpuRange = "10.112.0.0/20": this overlaps the subnet nodes`)
}

func TestWithoutNATTheImagesThatNeedEgressAreNamed(t *testing.T) {
	const serving = `
gkegpu:gpuPools: [{name: gpu, machineType: a3-highgpu-8g, zones: [us-central1-a], nodes: 1}]
gkegpu:inference: {models: [{name: chat, model: Qwen/Qwen3-8B, pool: gpu}]}
`
	for _, network := range []string{"nat: {enabled: false}", sharedVPC + ", proxyRange: 10.30.0.0/23"} {
		settings := "gkegpu:network: {" + network + "}" + serving
		assertWarnedAt(t, settings, "gkegpu:network.nat", "vllm-openai", "the chart kueue")
		assert.NotContains(t, planFrom(t, settings).Warnings.Error(), "pkg.dev", "Private Google Access reaches these")
	}
	assert.NotContains(t, planFrom(t, serving).Warnings.Error(), "gkegpu:network.nat")
}
