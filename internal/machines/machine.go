// Package machines is what Google Cloud's GPU machine types are, and what each one needs.
package machines

import (
	"slices"
	"strings"
)

// Machine is one row of the table.
type Machine struct {
	Name      string
	Arch      string
	CPUs      int
	MemoryGiB int
	GPU       Accelerator
	GPUs      int

	// LocalSSDs are the counts that the machine can have, its default first.
	LocalSSDs   []int
	LocalSSDGiB int
	// BootDisks are the disk types that it boots from, our default first.
	BootDisks []string

	Fabric Fabric
	// RackNodes is how many nodes share one NVLink domain, or 0 where NVLink ends at the node.
	RackNodes int
	// CompactNodes is the most nodes that compact placement takes.
	CompactNodes int
	BareMetal    bool

	// Capacities are the ways in which Google offers it.
	Capacities []Capacity
	// MinVersions are the first GKE version that runs it in each minor, ascending.
	MinVersions []string
}

// Processor architectures, as the label kubernetes.io/arch spells them.
const (
	AMD64 = "amd64"
	ARM64 = "arm64"
)

// Capacity is a way to obtain machines.
type Capacity string

// The capacity modes.
const (
	OnDemand    Capacity = "onDemand"
	Spot        Capacity = "spot"
	Reservation Capacity = "reservation"
	FlexStart   Capacity = "flexStart"
	Queued      Capacity = "queued"
)

// Scheduled reports whether Dynamic Workload Scheduler hands out the machines.
func (c Capacity) Scheduled() bool { return c == FlexStart || c == Queued }

const withoutSSDs = "-nolssd"

// Lookup finds a machine type, or the twin without local SSDs of one that always has them.
func Lookup(name string) (Machine, bool) {
	base, twin := strings.CutSuffix(name, withoutSSDs)
	for _, m := range All() {
		if m.Name == base && !twin {
			return m, true
		}
		if m.Name == base && m.LocalSSDs[0] > 0 {
			m.Name, m.LocalSSDs = name, []int{0}
			return m, true
		}
	}
	return Machine{}, false
}

// Names lists the machine types in the table.
func Names() []string {
	var names []string
	for _, m := range All() {
		names = append(names, m.Name)
	}
	return names
}

// Series is the first part of the name, such as a3.
func (m Machine) Series() string {
	series, _, _ := strings.Cut(m.Name, "-")
	return series
}

// Offers reports whether the machine can be had in that way.
func (m Machine) Offers(c Capacity) bool { return slices.Contains(m.Capacities, c) }

// Unlisted describes a machine type that the table lacks, on the user's word. It has no GPU
// networks, and nothing is known against any disk or capacity mode.
func Unlisted(name, gpuType string, gpus, gpuMemoryGiB int) Machine {
	quota := strings.ToUpper(strings.NewReplacer("-tesla", "", "-", "_").Replace(gpuType))
	m := Machine{
		Name: name, Arch: AMD64, GPUs: gpus, GPU: Accelerator{Type: gpuType, Model: gpuType, MemoryGiB: gpuMemoryGiB, Quota: quota},
		LocalSSDGiB: ssdGiB, CompactNodes: largeGroup, Capacities: anyCapacity(),
	}
	if shape, ok := LookupCPU(name); ok {
		m.Arch, m.CPUs, m.MemoryGiB = shape.Arch, shape.CPUs, shape.MemoryMiB>>10
		return m
	}
	// Where the name does not tell the size, the largest stands in, so that no quota holds a job back.
	for _, row := range All() {
		m.CPUs, m.MemoryGiB = max(m.CPUs, row.CPUs), max(m.MemoryGiB, row.MemoryGiB)
		if row.Series() == m.Series() {
			m.Arch = row.Arch
		}
	}
	return m
}
