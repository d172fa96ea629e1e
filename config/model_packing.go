package config

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"github.com/gkegpu/gkegpu/manifests/nodes"
)

// packModels lays every model's most replicas on its pool's nodes, largest first. It returns the
// models that have a size, and what they take of each pool.
func packModels(served []*servedModel) ([]*servedModel, map[string]corev1.ResourceList) {
	served = slices.DeleteFunc(served, func(m *servedModel) bool { return !m.sized })
	largestFirst := slices.SortedStableFunc(slices.Values(served), func(a, b *servedModel) int { return cmp.Compare(b.GPUs, a.GPUs) })
	rooms := map[string]*poolRoom{}
	for _, m := range largestFirst {
		if rooms[m.Pool] == nil {
			rooms[m.Pool] = newPoolRoom(m.pool)
		}
		room := rooms[m.Pool]
		room.models++
		others := int(room.held[nodes.GPU])
		if placed := room.place(m, m.MaxReplicas); placed < m.MaxReplicas {
			m.refuseReplicas(placed, others, slices.Min(room.unused))
		}
	}

	growing := map[string]string{}
	for _, m := range largestFirst {
		if !m.Autoscaled || m.settings.MaxReplicas != nil {
			continue
		}
		if other, ok := growing[m.Pool]; ok {
			m.at.field("maxReplicas").fail(nil, "model "+other+" already grows into the rest of pool "+m.Pool, "set maxReplicas on one of the two")
		}
		growing[m.Pool] = m.Name
		m.MaxReplicas += rooms[m.Pool].place(m, maxReplicas-m.MaxReplicas)
	}

	for _, m := range served {
		room := rooms[m.Pool]
		m.spareGPUs = (m.pool.MaxNodes*m.nodeGPUs() - int(room.held[nodes.GPU])) / room.models
	}
	held := map[string]corev1.ResourceList{}
	for name, room := range rooms {
		held[name] = room.held.list()
	}
	return served, held
}

// demand is what one pod takes of a node, sidecars included.
func (m *servedModel) demand() amounts {
	requests := podresource.PodRequests(&corev1.Pod{Spec: m.pod.Spec}, podresource.PodResourcesOptions{})
	return amountsOf(requests)
}

var packedResources = []corev1.ResourceName{nodes.GPU, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

// podsIn is how many such pods the free resources hold, and the resource that runs out first.
func podsIn(free, pod amounts) (int, corev1.ResourceName) {
	most, scarce := free[nodes.GPU]/pod[nodes.GPU], packedResources[0]
	for _, name := range packedResources {
		if _, known := free[name]; known && pod[name] > 0 && free[name]/pod[name] < most {
			most, scarce = free[name]/pod[name], name
		}
	}
	return int(most), scarce
}

// poolRoom is what is left of a pool at its largest.
type poolRoom struct {
	// unused counts the empty nodes of each rack or zone. A replica stays within one.
	unused []int
	// shared is what is free on the nodes that hold part of a replica's worth.
	shared []amounts
	held   amounts
	models int
}

func newPoolRoom(pool *GPUPoolPlan) *poolRoom {
	room := &poolRoom{held: amounts{}}
	zones := max(len(pool.Zones), 1)
	for _, group := range pool.Groups {
		room.unused = append(room.unused, slices.Repeat([]int{group.MaxNodes / zones}, zones)...)
	}
	return room
}

// place takes room for up to so many replicas, and returns how many it could.
func (r *poolRoom) place(m *servedModel, replicas int) int {
	pod, placed := m.demand(), 0
	fill := func(free amounts) {
		count, _ := podsIn(free, pod)
		count = min(count, replicas-placed)
		for name := range free {
			free[name] -= pod[name] * int64(count)
		}
		placed += count
	}
	if perNode, _ := podsIn(m.node(), pod); perNode == 0 {
		return 0
	}
	if m.Nodes == 1 {
		for _, free := range r.shared {
			fill(free)
		}
	}
	for i := range r.unused {
		for ; placed < replicas && r.unused[i] >= m.Nodes; r.unused[i] -= m.Nodes {
			free := m.node()
			if fill(free); free[nodes.GPU] > 0 {
				r.shared = append(r.shared, free)
			}
		}
	}
	r.held.add(pod, placed*m.Nodes)
	return placed
}

// refuseReplicas says why only some replicas have room. Larger models hold so many GPUs already.
func (m *servedModel) refuseReplicas(placed, others, emptyNodes int) {
	perNode, scarce := podsIn(m.node(), m.demand())
	if perNode == 0 {
		m.refusePod(scarce)
		return
	}
	count := "replicas"
	if m.Autoscaled {
		count = "minReplicas"
		if m.settings.MaxReplicas != nil {
			count = "maxReplicas"
		}
	}
	size := m.pool.MaxNodes
	why := fmt.Sprintf("%s of %s: %s needed, and pool %s has %s (%s of %s)", counted(m.MaxReplicas, "replica"), counted(m.GPUs, "GPU"),
		counted(m.MaxReplicas*m.GPUs, "GPU"), m.Pool, counted(size*m.nodeGPUs(), "GPU"), counted(size, "node"), m.pool.MachineType)
	if others > 0 {
		why += fmt.Sprintf(", of which other models hold %d", others)
	}
	if (placed+1)*m.GPUs+others <= size*m.nodeGPUs() {
		why += fmt.Sprintf("; only %d fit, since %s", placed, m.packingLimit(perNode, scarce))
	}

	fix := "raise the pool to " + counted(size+m.moreNodes(m.MaxReplicas-placed, perNode, emptyNodes), "node")
	switch {
	case placed == 0:
	case count == "maxReplicas" && placed < m.MinReplicas:
		fix = fmt.Sprintf("lower minReplicas and maxReplicas to %d, or %s", placed, fix)
	default:
		fix = fmt.Sprintf("lower %s to %d, or %s", count, placed, fix)
	}
	m.at.field(count).fail(m.MaxReplicas, why, fix)
}

func (m *servedModel) packingLimit(perNode int, scarce corev1.ResourceName) string {
	switch {
	case m.Nodes > 1:
		return fmt.Sprintf("a replica takes %d whole nodes in one zone and rack", m.Nodes)
	case scarce != nodes.GPU:
		return fmt.Sprintf("each requests %s and a node has %s, which is room for %d",
			describeAmount(m.demand(), scarce), describeAmount(m.node(), scarce), perNode)
	default:
		return "a replica's GPUs, CPU, memory and disk must all be free on one node"
	}
}

// moreNodes is what the pool must grow by to hold the missing replicas, when each zone has so many empty.
func (m *servedModel) moreNodes(missing, perNode, empty int) int {
	zones := max(len(m.pool.Zones), 1)
	perZone := (missing + perNode*zones - 1) / (perNode * zones)
	return (perZone*m.Nodes - empty) * zones
}

// refusePod is for a pod that is larger than an empty node.
func (m *servedModel) refusePod(scarce corev1.ResourceName) {
	name := map[corev1.ResourceName]string{corev1.ResourceCPU: "cpu", corev1.ResourceMemory: "memory", corev1.ResourceEphemeralStorage: "disk"}[scarce]
	at, fix := m.at.field("requests").field(name), "lower it, or use a larger machine"
	why := fmt.Sprintf("each pod requests %s, and a node of pool %s has %s", describeAmount(m.demand(), scarce), m.Pool, describeAmount(m.node(), scarce))
	if scarce == corev1.ResourceEphemeralStorage && m.settings.Requests.Disk == "" {
		at, why = m.at.field("model"), "the download would fill the node's disk: "+why
		fix = "raise the pool's diskSizeGb or localSsds, or copy the model to a bucket and set weights"
	}
	at.fail(nil, why, fix)
}

func describeAmount(a amounts, name corev1.ResourceName) string {
	if name == corev1.ResourceCPU {
		return fmt.Sprintf("%g CPUs", float64(a[name])/1000)
	}
	return fmt.Sprintf("%.1f GiB of %s", float64(a[name])/gibi, name)
}
