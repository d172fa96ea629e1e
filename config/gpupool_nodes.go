package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests/nodes"
	"github.com/gkegpu/gkegpu/manifests/queues"
)

const (
	gpuLabel  = "cloud.google.com/gke-gpu"
	queuedKey = "cloud.google.com/gke-queued"
)

// gpuTaint is declared on every pool, because GKE adds it only if a pool without GPUs came first.
func gpuTaint() Taint { return Taint{Key: string(nodes.GPU), Value: "present"} }

// hardwareTaints follow from the machine and its capacity. GKE adds all but the first.
func (g GPUPoolPlan) hardwareTaints() []Taint {
	taints := []Taint{gpuTaint()}
	if g.Machine.Arch == machines.ARM64 {
		taints = append(taints, Taint{Key: corev1.LabelArchStable, Value: machines.ARM64})
	}
	if g.Capacity == machines.Queued {
		taints = append(taints, Taint{Key: queuedKey, Value: "true"})
	}
	return taints
}

// tolerate gives one toleration for each key and effect.
func tolerate(lists ...[]Taint) []corev1.Toleration {
	var tolerations []corev1.Toleration
	for _, taint := range slices.Concat(lists...) {
		toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.onNode().Effect}
		if !slices.Contains(tolerations, toleration) {
			tolerations = append(tolerations, toleration)
		}
	}
	return tolerations
}

// ownLabels are those that the pool declares. The flavor's is filled in once it is known.
func (g GPUPoolPlan) ownLabels(name string) map[string]string {
	labels := map[string]string{nodes.PoolLabel: name, nodes.FlavorLabel: ""}
	if g.Fabric.Transport != "" {
		labels[nodes.TransportLabel] = nodes.TransportValue(g.Fabric.Transport)
	}
	if g.Fabric.Transport == machines.DRANET {
		labels["cloud.google.com/gke-networking-dra-driver"] = "true"
		labels["cloud.google.com/gke-dpv2-unified-cni"] = "cni-migration"
	}
	if g.Capacity == machines.Queued {
		labels[queuedKey] = "true"
	}
	if g.Driver == driverFromOperator {
		labels[nodes.OperatorLabel] = "true"
	}
	return labels
}

// checkLabels refuses those by which GKE and our DaemonSets tell what a GPU node is.
func (g GPUPool) checkLabels(pool GPUPoolPlan) {
	at := pool.at.field("labels")
	for _, name := range []string{nodes.AcceleratorLabel, gpuLabel, nodes.TransportLabel, nodes.OperatorLabel} {
		if value, ok := g.Labels[name]; ok && pool.ownLabels(g.Name)[name] == "" {
			at.field(name).fail(value, "the pool's machineType, gpuDirect and driver decide this label", "remove it")
		}
	}
}

func (g GPUPoolPlan) groupOf(pool GPUNodePool) NodeGroup {
	m := g.Machine
	allocatable := machines.Node{
		CPUs: m.CPUs, MemoryMiB: m.MemoryGiB << 10, MaxPods: pool.MaxPods, HugePagesMiB: g.HugePagesMiB,
		BootDiskGiB: pool.DiskSizeGB, LocalSSDs: pool.LocalSSDs, LocalSSDGiB: m.LocalSSDGiB,
	}.Allocatable()
	maps.Copy(allocatable, amounts{nodes.GPU: int64(g.Devices)}.list())

	group := pool.group(allocatable)
	maps.Copy(group.Labels, g.Flavor.Labels)
	group.Labels[gpuLabel] = "true"
	for _, taint := range g.hardwareTaints() {
		if !slices.Contains(group.Taints, taint.onNode()) {
			group.Taints = append(group.Taints, taint.onNode())
		}
	}
	return group
}

// flavor names the pool's kind of hardware by all that sets it apart for a job. The name depends
// on no other pool, and decides every field that Kueue will not let change.
func (g GPUPool) flavor(pool GPUPoolPlan) queues.Flavor {
	m := pool.Machine
	flavor := queues.Flavor{
		Labels:      map[string]string{nodes.AcceleratorLabel: m.GPU.Type, corev1.LabelInstanceTypeStable: m.Name, corev1.LabelArchStable: m.Arch},
		Tolerations: tolerate(pool.hardwareTaints()),
		Topology:    g.topology(pool),
		Queued:      pool.Capacity == machines.Queued,
	}
	kind := []string{m.Name, strings.ToLower(string(pool.Capacity)), nodes.TransportValue(pool.Fabric.Transport)}
	if pool.Fabric.Transport != "" && len(g.Zones) == 1 {
		flavor.Labels[corev1.LabelTopologyZone] = g.Zones[0]
		kind = append(kind, pool.zoneSuffix())
	}
	if pool.Spot {
		flavor.Labels["cloud.google.com/gke-spot"] = "true"
	}
	if m.BootDisks == nil {
		kind = append(kind, strings.TrimPrefix(m.GPU.Type, "nvidia-"), strconv.Itoa(m.GPUs))
	}
	kind = append(kind, strings.ReplaceAll(pool.Partition, ".", ""))
	if pool.Strategy != "" {
		kind = append(kind, strings.ToLower(g.Sharing)+strconv.Itoa(pool.Clients))
	}
	if flavor.Topology != "" {
		kind = append(kind, "topology")
	}

	// A pool's own taints are there to keep jobs out, so Kueue must not tolerate them on their behalf.
	for _, taint := range g.Taints {
		if len(tolerate(pool.hardwareTaints(), []Taint{taint})) > len(flavor.Tolerations) && !slices.Contains(flavor.Taints, taint.onNode()) {
			flavor.Taints = append(flavor.Taints, taint.onNode())
		}
	}
	if flavor.Taints != nil {
		kind = append(kind, "pool", g.Name)
	}
	flavor.Name = names.Join(names.MaxLabel, slices.DeleteFunc(kind, func(part string) bool { return part == "" })...)
	flavor.Labels[nodes.FlavorLabel] = flavor.Name
	return flavor
}

// topology is empty where Kueue would find no labelled nodes to choose among, and so strand every job.
func (g GPUPool) topology(pool GPUPoolPlan) string {
	dense, queued := pool.Machine.Fabric.Transport != "", pool.Capacity == machines.Queued
	labelled := pool.Placement.Compact || dense && (queued || pool.Capacity == machines.Reservation)
	visible := !pool.Autoscaled || queued
	switch {
	case valueOr(g.Topology, false) && !visible:
		pool.at.field("topology").fail(true, "Kueue places jobs only on nodes that exist, so an autoscaled pool would never grow",
			"remove topology, or give the pool a fixed size with nodes")
	case !valueOr(g.Topology, labelled && visible):
	case pool.Machine.RackNodes > 0:
		return queues.Racks
	default:
		return queues.Hosts
	}
	return ""
}

// zoneSuffix is the b of us-central1-b.
func (g GPUPoolPlan) zoneSuffix() string {
	if len(g.Zones) == 0 {
		return ""
	}
	return g.Zones[0][strings.LastIndex(g.Zones[0], "-")+1:]
}
