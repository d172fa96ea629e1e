package gcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestCountsArePerZoneAndAutoscaledPoolsStartAtTheirMinimum(t *testing.T) {
	p := withCluster(t, "")
	regional := `{cluster: c, location: us-central1}`
	assert.Len(t, p.nodes(p.create(TypeNodePool, regional, `{nodeCount: 2}`)), 6)
	assert.Len(t, p.nodes(p.create(TypeNodePool, regional, `{autoscaling: {minNodeCount: 1, maxNodeCount: 5}}`)), 3)
	assert.Len(t, p.nodes(p.create(TypeNodePool, regional, `{autoscaling: {totalMinNodeCount: 2, totalMaxNodeCount: 5}}`)), 2)
	assert.Empty(t, p.nodes(p.create(TypeNodePool, regional, `{autoscaling: {totalMaxNodeCount: 5}}`)))
}

func TestAResizeKeepsNodesAndANewDiskDoesNot(t *testing.T) {
	p := withCluster(t, "")
	pool := p.create(TypeNodePool, basePool)
	before := p.nodes(pool)
	require.NoError(t, p.update(pool, basePool, `{nodeCount: 3}`))
	assert.Equal(t, before, p.nodes(pool)[:2])
	require.NoError(t, p.update(pool, basePool, `{nodeConfig: {diskSizeGb: 500}}`))
	assert.NotEqual(t, before[0].Name, p.nodes(pool)[0].Name)
}

// The reserved amounts are those of GKE's own autoscaler.
func TestAllocatableIsWhatGKELeaves(t *testing.T) {
	for name, held := range map[string]struct{ milliCPU, mebibytes int64 }{
		"e2-standard-4": {80, 2623}, "e2-standard-16": {110, 5572}, "a3-megagpu-8g": {590, 45098}, "a4x-highgpu-4g": {420, 24864},
	} {
		found, err := machineOf(name, 0)
		require.NoError(t, err)
		capacity, allocatable := (&nodePool{machine: found, cluster: &cluster{}}).resources()
		assert.Equal(t, held.milliCPU, capacity.Cpu().MilliValue()-allocatable.Cpu().MilliValue(), name)
		assert.Equal(t, held.mebibytes+100, (capacity.Memory().Value()-allocatable.Memory().Value())/mebibyte, name)
	}
}

func TestSharedGPUsAreOfferedManyTimes(t *testing.T) {
	p := withCluster(t, "")
	node := p.nodes(p.create(TypeNodePool, basePool, `{nodeConfig: {guestAccelerators: [{type: nvidia-h100-80gb, count: 8, gpuPartitionSize: 1g.20gb,
gpuSharingConfig: {gpuSharingStrategy: TIME_SHARING, maxSharedClientsPerGpu: 3}}]}}`))[0]
	assert.Equal(t, int64(8*4*3), node.Status.Allocatable.Name(gpuResource, "").Value())
	assert.Equal(t, "time-sharing", node.Labels[google+"gke-gpu-sharing-strategy"])
}

func TestGPUNodesAreTaintedOnlyIfACPUPoolCameFirst(t *testing.T) {
	p := withCluster(t, "")
	early := p.create(TypeNodePool, basePool)
	p.create(TypeNodePool, basePool, `{name: system, nodeConfig: {machineType: e2-standard-4}}`)
	require.NoError(t, p.update(early, basePool))
	assert.Empty(t, p.nodes(early)[0].Spec.Taints)
	assert.Equal(t, []corev1.Taint{
		{Key: gpuResource, Value: "present", Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.LabelArchStable, Value: "arm64", Effect: corev1.TaintEffectNoSchedule},
	}, p.nodes(p.create(TypeNodePool, basePool, fromRack, `{name: late}`))[0].Spec.Taints)
}

func TestEachRackIsOneSubBlockAndLooseNodesHaveNoTopology(t *testing.T) {
	p := withCluster(t, "")
	distinct := map[string]map[string]bool{"block": {}, "subblock": {}, "host": {}}
	for _, name := range []string{"{name: a}", "{name: b}"} {
		for _, node := range p.nodes(p.create(TypeNodePool, basePool, fromRack, name)) {
			for level, values := range distinct {
				values[node.Labels[google+"gce-topology-"+level]] = true
			}
		}
	}
	assert.Len(t, distinct["block"], 1)
	assert.Len(t, distinct["subblock"], 2)
	assert.Len(t, distinct["host"], 36)
	assert.NotContains(t, p.nodes(p.create(TypeNodePool, basePool))[0].Labels, google+"gce-topology-block")
}
