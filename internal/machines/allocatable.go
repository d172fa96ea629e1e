package machines

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Node is what decides how much of a machine GKE leaves to pods.
type Node struct {
	CPUs      int
	MemoryMiB int
	MaxPods   int
	// BootDiskGiB holds ephemeral storage, unless there are local SSDs.
	BootDiskGiB int
	LocalSSDs   int
	LocalSSDGiB int // of each; 375 when 0
	// HugePagesMiB is memory set aside as 2 MiB pages.
	HugePagesMiB int
}

// HugePages is the resource that counts 2 MiB pages.
const HugePages corev1.ResourceName = corev1.ResourceHugePagesPrefix + "2Mi"

const (
	evictionMiB    = 100
	defaultMaxPods = 110
)

// Allocatable is the node's capacity less what GKE reserves. The kernel and GKE's own DaemonSets
// take a little more, so it is an upper bound.
func (n Node) Allocatable() corev1.ResourceList {
	list := corev1.ResourceList{
		corev1.ResourceCPU:              *resource.NewMilliQuantity(int64(n.CPUs*1000-n.reservedMilliCPU()), resource.DecimalSI),
		corev1.ResourceMemory:           mebibytes(n.MemoryMiB - n.reservedMiB() - evictionMiB - n.HugePagesMiB),
		corev1.ResourceEphemeralStorage: mebibytes(n.storageGiB() << 10),
		corev1.ResourcePods:             *resource.NewQuantity(int64(n.MaxPods), resource.DecimalSI),
	}
	if n.HugePagesMiB > 0 {
		list[HugePages] = mebibytes(n.HugePagesMiB)
	}
	return list
}

func mebibytes(count int) resource.Quantity {
	return *resource.NewQuantity(int64(max(count, 0))<<20, resource.BinarySI)
}

// bracket reserves a share of the next size units, as a tax bracket does.
type bracket struct{ size, basisPoints int }

func reserve(total int, brackets ...bracket) int {
	reserved := 0
	for _, b := range brackets {
		part := min(total, b.size)
		reserved += part * b.basisPoints
		total -= part
	}
	return reserved / 10000
}

func (n Node) reservedMilliCPU() int {
	reserved := reserve(n.CPUs*1000, bracket{1000, 600}, bracket{1000, 100}, bracket{2000, 50}, bracket{math.MaxInt32, 25})
	if n.MaxPods > defaultMaxPods {
		reserved += 400
	}
	return reserved
}

func (n Node) reservedMiB() int {
	if n.MemoryMiB < 1000 {
		return 255
	}
	return reserve(n.MemoryMiB,
		bracket{4000, 2500}, bracket{4000, 2000}, bracket{8000, 1000}, bracket{112000, 600}, bracket{math.MaxInt32, 200})
}

// storageGiB leaves out the tenth at which the kubelet evicts, and the system's share.
func (n Node) storageGiB() int {
	if n.LocalSSDs > 0 {
		return n.LocalSSDs*max(n.LocalSSDGiB, ssdGiB)*9/10 - min(25+25*n.LocalSSDs, 100)
	}
	return n.BootDiskGiB*9/10 - min(n.BootDiskGiB/2, 6+n.BootDiskGiB*35/100, 100)
}
