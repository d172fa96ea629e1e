package gcp

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
)

const getReservation = "gcp:compute/getReservation:getReservation"

func documentedWorld(t *testing.T) string {
	page, err := os.ReadFile("../../../docs/world.md")
	require.NoError(t, err)
	return string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)[1])
}

func TestTheDocumentedWorldCanBeLookedUp(t *testing.T) {
	p := emptyProject(t, documentedWorld(t))
	assert.Empty(t, p.cloud.Resources())

	found, err := p.invoke("gcp:container/getCluster:getCluster", `{name: platform, location: us-central1}`)
	require.NoError(t, err)
	assert.Equal(t, []any{bridge.Properties{"channel": "CHANNEL_STANDARD"}}, found["gatewayApiConfigs"])
	assert.Equal(t, false, found["enableMultiNetworking"])
	assert.Equal(t, "10.4.0.0/14", found["clusterIpv4Cidr"])
	assert.Len(t, found["nodePools"], 1)

	found, err = p.invoke("gcp:compute/getSubnetwork:getSubnetwork", `{name: nodes, project: host-project}`)
	require.NoError(t, err)
	assert.Equal(t, "10.0.0.0/20", found["ipCidrRange"])

	found, err = p.invoke(getReservation, `{name: racks, zone: us-central1-b}`)
	require.NoError(t, err)
	assert.InDelta(t, 36, found["specificReservations"].([]any)[0].(bridge.Properties)["count"], 0)
	_, err = p.invoke(getReservation, `{name: racks, zone: us-central1-a}`)
	assert.ErrorContains(t, err, "Error 404")
}

func TestWithoutAWorldAReservationLookUpIsDenied(t *testing.T) {
	_, err := emptyProject(t, "").invoke(getReservation, `{name: racks, zone: us-central1-b}`)
	assert.ErrorContains(t, err, "permission denied")
}

func TestASharedVPCNeedsItsGrants(t *testing.T) {
	p := emptyProject(t, "networks: [{name: vpc, project: host, subnets: [{name: nodes, region: us-central1, range: 10.0.0.0/20}]}]")
	p.create(typeService, `{service: container.googleapis.com}`)
	shared := `{network: projects/host/global/networks/vpc, subnetwork: projects/host/regions/us-central1/subnetworks/nodes, ipAllocationPolicy: null}`
	for _, needed := range [][2]string{
		{"roles/container.hostServiceAgentUser", agentEmail("p", "container")},
		{"roles/compute.networkUser", agentEmail("p", "container")},
		{"roles/compute.networkUser", apisAgentEmail("p")},
	} {
		p.refuses(needed[1]+" needs "+needed[0], TypeCluster, baseCluster, shared)
		p.create(typeGrant, `{project: host, role: `+needed[0]+`, member: "serviceAccount:`+needed[1]+`"}`)
	}
	p.create(TypeCluster, baseCluster, shared)
}

func TestABadWorldNamesItsKey(t *testing.T) {
	stackFile := filepath.Join(t.TempDir(), "Pulumi.prod.yaml")
	require.NoError(t, os.WriteFile(stackFile+".world.yaml", []byte("reservatons: []"), 0o600))
	_, err := LoadWorld(stackFile)
	assert.ErrorContains(t, err, `unknown field "reservatons"`)

	_, err = New(t.Context(), Options{Project: "p", World: World{Clusters: []ExistingCluster{{Subnet: "none"}}}})
	assert.EqualError(t, err, `world: clusters[0]: subnet: "none" is not a subnet under networks`)
}
