package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gkegpu/gkegpu/internal/machines"
)

// AutoProvisioning lets GKE create pools for pods that fit no other. Its limits hold for the whole
// cluster, the declared pools included.
type AutoProvisioning struct {
	// CPU limits the cluster's vCPUs.
	CPU ResourceLimit `json:"cpu,omitzero" required:"true"`
	// MemoryGB limits the cluster's memory.
	MemoryGB ResourceLimit `json:"memoryGb,omitzero" required:"true"`
	// GPUs limits each accelerator type, such as nvidia-l4. GKE provisions no type that is not listed.
	GPUs map[string]ResourceLimit `json:"gpus,omitzero"`
	// DiskSizeGB is the size of the boot disks. Unset, it is 100.
	DiskSizeGB *int `json:"diskSizeGb,omitzero"`
	// DiskType is pd-balanced when unset.
	DiskType string `json:"diskType,omitzero" enum:"pd-standard,pd-balanced,pd-ssd"`
	// ImageType is COS_CONTAINERD when unset.
	ImageType string `json:"imageType,omitzero" enum:"COS_CONTAINERD,UBUNTU_CONTAINERD"`
	// AutoRepair is true when unset.
	AutoRepair *bool `json:"autoRepair,omitzero"`
	// AutoUpgrade is true when unset. Only a cluster outside the release channels can turn it off.
	AutoUpgrade *bool `json:"autoUpgrade,omitzero"`
}

// ResourceLimit bounds how much of a resource the cluster has.
type ResourceLimit struct {
	// Min is the amount below which the autoscaler removes no node. Unset, it is 0.
	Min int `json:"min,omitzero"`
	// Max is the amount above which the autoscaler adds no node.
	Max int `json:"max,omitzero" required:"true"`
}

// AutoProvisioningPlan is the limits, and the nodes that GKE may create within them.
type AutoProvisioningPlan struct {
	Limits      map[string]ResourceLimit // by GKE's resource type
	DiskSizeGB  int
	DiskType    string
	ImageType   string
	AutoRepair  bool
	AutoUpgrade bool
}

const maxResourceLimit = 1<<31 - 1

func (a *AutoProvisioning) plan(at key, c Cluster, p *Plan) *AutoProvisioningPlan {
	if a == nil {
		return nil
	}
	plan := &AutoProvisioningPlan{
		Limits:      map[string]ResourceLimit{"cpu": a.CPU, "memory": a.MemoryGB},
		DiskSizeGB:  between(at.field("diskSizeGb"), a.DiskSizeGB, minBootDiskGB, maxBootDiskGB, defaultBootDiskGB),
		DiskType:    cmp.Or(a.DiskType, machines.PDBalanced),
		ImageType:   cmp.Or(a.ImageType, defaultImageType),
		AutoRepair:  valueOr(a.AutoRepair, true),
		AutoUpgrade: valueOr(a.AutoUpgrade, true),
	}
	if !plan.AutoUpgrade && c.channel() != noChannel {
		at.field("autoUpgrade").fail(false, "in a release channel GKE upgrades every pool", "remove it, or set gkegpu:cluster.releaseChannel to none")
	}

	declared := declaredResources(p.nodes)
	a.CPU.check(at.field("cpu"), declared["cpu"])
	a.MemoryGB.check(at.field("memoryGb"), declared["memory"])
	types := acceleratorTypes()
	for _, name := range sortedKeys(a.GPUs) {
		at := at.field("gpus").field(name)
		if !slices.Contains(types, name) && declared[name] == 0 || name == "cpu" || name == "memory" {
			at.failChoice(name, "this is not an accelerator type", types)
		}
		a.GPUs[name].check(at, declared[name])
		plan.Limits[name] = a.GPUs[name]
	}
	return plan
}

func (l ResourceLimit) check(at key, declared int) {
	switch {
	case l.Max == 0: // left to the required tag
	case l.Max < 0 || l.Max > maxResourceLimit:
		at.field("max").fail(l.Max, fmt.Sprintf("this must be between 1 and %d", maxResourceLimit), "choose a number in that range")
	case l.Min < 0 || l.Min > l.Max:
		at.field("min").fail(l.Min, fmt.Sprintf("this must be between 0 and max, which is %d", l.Max), "change min or max")
	case l.Max < declared:
		at.field("max").fail(l.Max, fmt.Sprintf("the limit holds for the whole cluster, and the declared pools alone reach %d, so they could not grow", declared),
			fmt.Sprintf("set it to %d plus what GKE may add", declared))
	}
}

// declaredResources is what the pools hold at their largest, by GKE's resource type.
func declaredResources(groups []NodeGroup) map[string]int {
	total := map[string]int{}
	for _, group := range groups {
		if m, ok := machines.Lookup(group.MachineType); ok {
			total["cpu"] += group.MaxNodes * m.CPUs
			total["memory"] += group.MaxNodes * m.MemoryGiB
			total[m.GPU.Type] += group.MaxNodes * m.GPUs
		} else if m, ok := machines.LookupCPU(group.MachineType); ok {
			total["cpu"] += group.MaxNodes * m.CPUs
			total["memory"] += group.MaxNodes * m.MemoryMiB >> 10
		}
	}
	return total
}

// acceleratorTypes are those of the machine table, and those that attach to N1 machines.
func acceleratorTypes() []string {
	types := []string{"nvidia-tesla-p4", "nvidia-tesla-p100", "nvidia-tesla-t4", "nvidia-tesla-v100"}
	for _, m := range machines.All() {
		types = append(types, m.GPU.Type)
	}
	return sortedSet(types)
}
