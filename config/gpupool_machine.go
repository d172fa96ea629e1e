package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gkegpu/gkegpu/internal/machines"
)

// Accelerator is the GPUs attached to each node.
type Accelerator struct {
	// Type is Compute Engine's name for the GPU, such as nvidia-tesla-t4.
	Type string `json:"type,omitzero" required:"true"`
	// Count is the number of GPUs on a node.
	Count int `json:"count,omitzero" required:"true"`
	// MemoryGB is the memory of one GPU. Unset, check cannot tell whether a model fits it.
	MemoryGB int `json:"memoryGb,omitzero"`
}

var (
	machineTypeName = regexp.MustCompile(`^[a-z]\d[a-z0-9]{0,4}(-[a-z0-9]{1,12}){1,4}$`)
	acceleratorName = regexp.MustCompile(`^nvidia(-[a-z0-9]{1,12}){1,4}$`)
)

const (
	maxGPUsPerNode = 16
	maxGPUMemoryGB = 1024
)

// machine is the pool's row of the table, or what the user states. In place of one that it
// refuses it gives a machine that nothing is known against.
func (g GPUPool) machine(at key) (machines.Machine, bool) {
	typeAt := at.field("machineType")
	listed, ok := machines.Lookup(g.MachineType)
	switch {
	case ok:
		if a := g.Accelerator; a != nil && (a.Type != listed.GPU.Type || a.Count != listed.GPUs || a.MemoryGB != 0 && a.MemoryGB != listed.GPU.MemoryGiB) {
			at.field("accelerator").fail(nil, fmt.Sprintf("%s always has %d %s of %d GB", listed.Name, listed.GPUs, listed.GPU.Type, listed.GPU.MemoryGiB),
				"remove accelerator, or change machineType")
		}
		return listed, true
	case g.MachineType == "":
	case g.Accelerator == nil:
		fix := "use a type from docs/hardware.md"
		if near, ok := nearest(g.MachineType, machines.Names()); ok {
			fix = fmt.Sprintf("did you mean %q?", near)
		}
		typeAt.fail(g.MachineType, "this is not in the table of GPU machines", fix+" (for any other type, state accelerator: {type, count})")
	case !machineTypeName.MatchString(g.MachineType):
		typeAt.fail(g.MachineType, "this is not the name of a machine type", "write one such as n1-standard-8")
	case g.Accelerator.check(at.field("accelerator")):
		return machines.Unlisted(g.MachineType, g.Accelerator.Type, g.Accelerator.Count, g.Accelerator.MemoryGB), true
	}
	return machines.Unlisted(g.MachineType, "", 1, 0), false
}

func (a Accelerator) check(at key) bool {
	if a.Type != "" && !acceleratorName.MatchString(a.Type) {
		at.field("type").fail(a.Type, "this is not the name of a GPU", "use a name that `gcloud compute accelerator-types list` shows, such as nvidia-tesla-t4")
	}
	if a.Count != 0 {
		between(at.field("count"), &a.Count, 1, maxGPUsPerNode, 0)
	}
	between(at.field("memoryGb"), &a.MemoryGB, 0, maxGPUMemoryGB, 0)
	return !slices.ContainsFunc([]string{"type", "count", "memoryGb"}, at.refusedField)
}

func (g GPUPool) checkDisks(pool GPUPoolPlan) {
	at, m := pool.at, pool.Machine
	if m.BootDisks == nil {
		between(at.field("localSsds"), g.LocalSSDs, 0, maxLocalSSDs, 0)
		return
	}
	if !slices.Contains(m.BootDisks, pool.DiskType) && !at.refusedField("diskType") {
		at.field("diskType").fail(pool.DiskType, m.Name+" does not boot from this type of disk",
			"remove diskType, or use "+strings.Join(m.BootDisks, " or "))
	}
	if !slices.Contains(m.LocalSSDs, pool.LocalSSDs) {
		counts := make([]string, len(m.LocalSSDs))
		for i, count := range m.LocalSSDs {
			counts[i] = strconv.Itoa(count)
		}
		at.field("localSsds").fail(pool.LocalSSDs, m.Name+" has "+strings.Join(counts, " or ")+" local SSDs", "remove localSsds, or use such a number")
	}
}

const (
	ubuntuImage        = "UBUNTU_CONTAINERD"
	driverFromOperator = "INSTALLATION_DISABLED"
)

// driver is as GKE's API spells it.
func (g GPUPool) driver() string {
	switch {
	case g.Driver == "gpuOperator":
		return driverFromOperator
	case g.Driver == "default", g.Driver == "" && g.ImageType == ubuntuImage:
		return "DEFAULT"
	default:
		return "LATEST"
	}
}

func (g GPUPool) checkImage(pool GPUPoolPlan) {
	switch at := pool.at.field("imageType"); {
	case g.ImageType != ubuntuImage:
	case pool.Fabric.Transport != "":
		at.fail(g.ImageType, "GPUDirect needs Container-Optimized OS", "remove imageType, or set gpuDirect: false")
	case g.Driver == "latest" || g.Driver == "gpuOperator":
		at.fail(g.ImageType, "driver: "+g.Driver+" needs Container-Optimized OS", "remove imageType or driver")
	}
}
