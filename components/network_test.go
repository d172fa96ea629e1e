package components_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

func TestOnlyTheClusterItselfWaitsForItsSubnet(t *testing.T) {
	built := infrastructureOf(t, clusterWith("encryption: {enabled: true}"))
	vpc, subnet := built.one(t, "network:Network", ""), built.one(t, ":Subnetwork", "nodes")

	assert.True(t, built.waitsFor(built.cluster(t), subnet))
	for _, early := range slices.Concat(built.all(":IAMMember"), []registration{built.one(t, ":Account", ""), built.one(t, ":CryptoKeyIAMMember", "")}) {
		assert.False(t, built.waitsFor(early, vpc), early.Name)
	}
}

func TestPrivateNodesHaveAWayOutBeforeAnyPoolExists(t *testing.T) {
	built := infrastructureOf(t, clusterWith("cpuPools: [{name: batch, maxNodes: 3}]"))
	nat, subnet := built.one(t, ":RouterNat", ""), built.one(t, ":Subnetwork", "nodes")

	assert.Equal(t, true, subnet.input("privateIpGoogleAccess"))
	assert.Equal(t, "ALL_SUBNETWORKS_ALL_IP_RANGES", nat.input("sourceSubnetworkIpRangesToNat"), "pods' addresses need it too")
	for _, pool := range built.all(":NodePool") {
		assert.True(t, built.waitsFor(pool, nat), pool.Name)
	}
	assert.False(t, built.waitsFor(built.cluster(t), nat), "the control plane needs no NAT")

	assert.Empty(t, infrastructureOf(t, clusterWith("privateNodes: false")).all(":RouterNat"))
}

func TestNATInAnExistingVPCServesTheClustersSubnetAlone(t *testing.T) {
	built := infrastructureIn(t, clusterWith("")+networkWith(sharedVPC+", nat: {enabled: true}"), lookups{getSubnetwork: sharedSubnet()})
	assert.Equal(t, []any{map[string]any{"name": built.cluster(t).input("subnetwork"), "sourceIpRangesToNats": []any{"ALL_IP_RANGES"}}},
		built.one(t, ":RouterNat", "").input("subnetworks"))
}

func TestNATCanHaveFixedAddresses(t *testing.T) {
	nat := infrastructureOf(t, clusterWith("")+"gkegpu:network: {nat: {addresses: 2}}").one(t, ":RouterNat", "")
	assert.Equal(t, "MANUAL_ONLY", nat.input("natIpAllocateOption"))
	assert.Equal(t, []any{"network-nat-0-link", "network-nat-1-link"}, nat.input("natIps"))
}

func TestTheControlPlaneReachesWebhooks(t *testing.T) {
	built := infrastructureOf(t, clusterWith("")+"gkegpu:network: {firewall: {webhookPorts: [5443]}}")
	rule, pool := built.one(t, ":Firewall", "webhooks"), built.pool(t, "system")

	assert.Subset(t, rule.input("allows[0].ports"), []any{"5443", "8082", "8443", "9443", "15017"})
	assert.Equal(t, []any{built.cluster(t).input("privateClusterConfig.masterIpv4CidrBlock")}, rule.input("sourceRanges"))
	assert.Equal(t, pool.input("nodeConfig.tags"), rule.input("targetTags"))
	assert.True(t, built.waitsFor(pool, rule))
}

func TestOptionalFirewallRules(t *testing.T) {
	built := infrastructureOf(t, clusterWith("")+"gkegpu:network: {firewall: {intraCluster: true, shadow: true}}")

	egress := built.one(t, ":Firewall", "intra-cluster")
	assert.Equal(t, "EGRESS", egress.input("direction"))
	assert.Equal(t, []any{"10.0.0.0/20", "10.4.0.0/14", "172.16.0.32/28"}, egress.input("destinationRanges"))

	shadow := built.one(t, ":Firewall", "shadow-pods")
	assert.EqualValues(t, 999, shadow.input("priority"))
	assert.Equal(t, []any{"10.4.0.0/14"}, shadow.input("sourceRanges"))
	assert.NotNil(t, shadow.input("logConfig"))
}

func TestAPIsComeFirstAndStayOn(t *testing.T) {
	built := infrastructureOf(t, clusterWith("encryption: {enabled: true}"))
	for _, api := range built.all(":Service") {
		assert.Equal(t, false, api.input("disableOnDestroy"), api.Name)
	}
	for user, api := range map[string]string{
		"network:Network": "compute", "cluster:Cluster": "container", "account:Account": "iam", ":KeyRing": "cloudkms",
	} {
		assert.True(t, built.waitsFor(built.one(t, user, ""), built.one(t, ":Service", api)), user)
	}
}

func TestASharedVPCIsGrantedBeforeTheCluster(t *testing.T) {
	found := lookups{getSubnetwork: sharedSubnet()}
	built := infrastructureIn(t, clusterWith("")+"gkegpu:network: {"+sharedVPC+"}", found)
	cluster := built.cluster(t)
	const agent = "serviceAccount:service-1234@container-engine-robot.iam.gserviceaccount.com"

	assert.Empty(t, built.all("network:Network"))
	assert.Empty(t, built.all(":Subnetwork"))
	assert.Equal(t, "projects/host-project/regions/us-central1/subnetworks/nodes", cluster.input("subnetwork"))
	assert.Equal(t, "host-project", built.one(t, ":Firewall", "webhooks").input("project"))

	onSubnet, onHost := built.all(":SubnetworkIAMMember"), built.one(t, ":IAMMember", "hostserviceagentuser")
	assert.ElementsMatch(t, []any{agent, "serviceAccount:1234@cloudservices.gserviceaccount.com"}, inputsAt(onSubnet, "member"))
	assert.Equal(t, agent, onHost.input("member"))
	for _, member := range append(onSubnet, onHost) {
		assert.Equal(t, "host-project", member.input("project"))
		assert.True(t, built.waitsFor(cluster, member))
		assert.True(t, built.waitsFor(member, built.one(t, ":Service", "network-api-container")), "which creates the agent")
		assert.True(t, member.GetRetainOnDelete(), "the project's other clusters rely on it")
	}

	untouched := strings.Replace(sharedVPC, "host-project", "host-project, grants: false", 1) + ", firewall: {enabled: false}"
	for _, r := range infrastructureIn(t, clusterWith("")+"gkegpu:network: {"+untouched+"}", found).cloudResources() {
		assert.NotEqual(t, "host-project", r.input("project"), r.Name)
	}
}

func TestAnUnfitSubnetStopsTheRunBeforeAnythingIsCreated(t *testing.T) {
	installCommands(t, config.DefaultAuthCommand)
	plan := planFrom(t, clusterWith("")+"gkegpu:network: {"+sharedVPC+", podRangeName: gke-pods}")
	built := tryInfrastructure(plan, lookups{getSubnetwork: sharedSubnet()})
	require.ErrorContains(t, built.err, `gkegpu:network.podRangeName = "gke-pods": the subnet nodes has no secondary range`)
	assert.Empty(t, inputsAt(built.cloudResources(), "name"))
}

func TestPoolsAttachToExtraNetworks(t *testing.T) {
	settings := clusterWith("cpuPools: [{name: batch, maxNodes: 3, extraNetworks: [data, storage]}]") +
		"gkegpu:network: {extraNetworks: [{name: data, count: 2, range: 172.20.0.0/16}, {name: storage, vpc: filers, subnet: filers-central}]}"
	built := infrastructureOf(t, settings)
	pool := built.pool(t, "batch")

	var want []any
	for _, role := range []string{"data-1", "data-2"} {
		subnet := built.one(t, ":Subnetwork", role)
		assert.True(t, built.waitsFor(pool, subnet))
		want = append(want, map[string]any{"network": built.one(t, "network:Network", role).input("name"), "subnetwork": subnet.input("name")})
	}
	want = append(want, map[string]any{"network": "filers", "subnetwork": "filers-central"})
	assert.Equal(t, want, pool.input("networkConfig.additionalNodeNetworkConfigs"))

	var objects []string
	for _, object := range planFrom(t, settings).Workloads.Objects {
		objects = append(objects, object.Title())
	}
	assert.Subset(t, objects, []string{"Network data-1", "GKENetworkParamSet data-2", "Network storage-1"})
}
