package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

func servingOnExisting(pool, model string) string {
	return `gkegpu:network: {proxySubnet: proxies, proxyRange: 10.0.48.0/23}
gkegpu:cluster: {existing: {name: platform}}
gkegpu:inference: {existingPools: [{name: h100, ` + pool + `}], models: [{` + model + `}]}`
}

func TestAModelRunsOnAPoolThatTheClusterHas(t *testing.T) {
	const pool = "machineType: a3-highgpu-2g, nodes: 1, taints: [{key: team}]"
	plan := planFrom(t, servingOnExisting(pool, chatModel+", replicas: 2"))
	assert.Empty(t, plan.GPUPools)
	pod := serverPod(t, plan, "chat").Spec
	assert.Equal(t, map[string]string{"cloud.google.com/gke-nodepool": "h100"}, pod.NodeSelector)
	require.Len(t, pod.Tolerations, 2)
	assert.Equal(t, []string{"nvidia.com/gpu", "team"}, []string{pod.Tolerations[0].Key, pod.Tolerations[1].Key})

	assertRefused(t, servingOnExisting(pool, chatModel+", replicas: 3"), firstModel+".replicas", "pool h100 has 2 GPUs")
	assertRefused(t, servingOnExisting("machineType: a3-highgpu-2, nodes: 1", chatModel), "gkegpu:inference.existingPools[0].machineType", "a3-highgpu-2g")
}

func TestAnExistingPoolMustExist(t *testing.T) {
	plan := planFrom(t, servingOnExisting("machineType: a3-highgpu-2g, nodes: 1", chatModel))
	found := config.FoundCluster{
		Version: "1.35.1-gke.100", VPCNative: true, WorkloadIdentity: true, DataplaneV2: true, GatewayAPI: true,
		Pools: []config.FoundPool{{Name: "system"}, {Name: "h100s", Tainted: true}},
	}
	err := plan.Cluster.Existing.Check(found)
	require.ErrorContains(t, err, `gkegpu:inference.existingPools[0].name = "h100": the cluster has no such node pool`)
	require.ErrorContains(t, err, `did you mean "h100s"`)

	found.Pools[1].Name = "h100"
	assert.NoError(t, plan.Cluster.Existing.Check(found))

	assertRefused(t, servingOn(twoH100s, 1, chatModel+", pool: gpu")+"\n  existingPools: [{name: h100, machineType: a3-highgpu-2g, nodes: 1}]",
		"gkegpu:inference.existingPools", "a new cluster")
}
