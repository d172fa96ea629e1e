package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests/nodes"
)

// ExistingPool describes a GPU node pool of an existing cluster, so that models can be fitted to it.
// Its NVIDIA driver must be 580 or later. A replica of several nodes uses its ordinary network.
type ExistingPool struct {
	// Name is the node pool's name, which a model gives as its pool.
	Name string `json:"name,omitzero" required:"true"`
	// MachineType, such as a3-highgpu-8g, gives the GPUs, CPU and memory of a node.
	MachineType string `json:"machineType,omitzero" required:"true"`
	// Nodes is how many of its nodes the models may fill.
	Nodes int `json:"nodes,omitzero" required:"true"`
	// DiskSizeGB is the boot disk, which holds downloads on a machine without local SSDs. Unset, it is GKE's 100.
	DiskSizeGB *int `json:"diskSizeGb,omitzero"`
	// Taints are those that the models must tolerate, beyond the ones that GKE adds.
	Taints []Taint `json:"taints,omitzero"`
}

const maxExistingNodes = 15000

// servingPools are those that a model may name: the stack's own, and the ones that it is told of.
func (i Inference) servingPools(at key, s *Stack, p *Plan) []GPUPoolPlan {
	if len(i.ExistingPools) > 0 && s.Cluster.Existing == nil {
		at.fail(nil, "a new cluster has no pools but the stack's own", "move them to "+gpuPoolsKey+", or set gkegpu:cluster.existing")
	}
	pools := slices.Clone(p.GPUPools)
	for n, existing := range i.ExistingPools {
		if existing.Name != "" && slices.ContainsFunc(pools, func(other GPUPoolPlan) bool { return other.Name == existing.Name }) {
			at.index(n).field("name").fail(existing.Name, "another pool has the same name", "remove one of the two")
		}
		pools = append(pools, existing.plan(at.index(n), p.Scope))
	}
	return pools
}

// plan is as much of a pool's plan as serving reads. Like any, it has no Groups if it is refused.
func (e ExistingPool) plan(at key, scope Scope) GPUPoolPlan {
	checkName(at.field("name"), e.Name, names.MaxPool)
	machine, known := machines.Lookup(e.MachineType)
	if !known && e.MachineType != "" {
		at.field("machineType").failChoice(e.MachineType, "this is not in the table of GPU machines", machines.Names())
	}
	pool := GPUPoolPlan{
		NodePoolPlan: NodePoolPlan{
			Scope: scope, Name: e.Name, MachineType: e.MachineType, MaxPods: 1,
			DiskSizeGB: between(at.field("diskSizeGb"), e.DiskSizeGB, minBootDiskGB, maxBootDiskGB, defaultBootDiskGB),
		},
		Machine: machine, SharingPlan: SharingPlan{Devices: machine.GPUs, DeviceMemoryGiB: machine.GPU.MemoryGiB},
		Selector: map[string]string{nodes.NodePoolLabel: e.Name}, at: at,
	}
	pool.Tolerations = tolerate(pool.hardwareTaints(), mergeTaints(at.field("taints"), nil, e.Taints))
	if e.Nodes != 0 {
		pool.MaxNodes = between(at.field("nodes"), &e.Nodes, 1, cmp.Or(machine.RackNodes, maxExistingNodes), 0)
	}
	if known && pool.MaxNodes > 0 {
		pool.LocalSSDs = machine.LocalSSDs[0]
		pool.Groups = []NodeGroup{pool.groupOf(GPUNodePool{NodePoolPlan: pool.NodePoolPlan})}
	}
	return pool
}

// checkExistingPools refuses a pool that the cluster does not have, whose models would wait for ever.
func (p InferencePlan) checkExistingPools(r *report, found FoundCluster) {
	var have []string
	for _, pool := range found.Pools {
		have = append(have, pool.Name)
	}
	for i, pool := range p.existingPools {
		if !slices.Contains(have, pool.Name) {
			r.key(fmt.Sprintf("gkegpu:inference.existingPools[%d].name", i)).failChoice(pool.Name, "the cluster has no such node pool", have)
		}
	}
}
