// Package queues renders the Kueue objects through which teams share the GPU pools.
package queues

import (
	"embed"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/manifests/nodes"
)

//go:embed queues.yaml
var templates embed.FS

// Flavor is one kind of hardware.
type Flavor struct {
	Name   string
	Labels map[string]string
	// Tolerations are given to each job; Taints are those that a job must tolerate by itself.
	Tolerations []corev1.Toleration
	Taints      []corev1.Taint
	// Topology is the name of one of the topologies, or empty.
	Topology string
	// Queued is set where nodes are requested for each job.
	Queued bool
}

// The topologies.
const (
	Hosts = "gke-hosts"
	Racks = "gke-racks"
)

func levels(topology string) []string {
	if topology == Racks {
		return []string{nodes.BlockLabel, nodes.SubBlockLabel, nodes.NodePoolLabel, nodes.HostLabel, corev1.LabelHostname}
	}
	return []string{nodes.BlockLabel, nodes.SubBlockLabel, nodes.HostLabel, corev1.LabelHostname}
}

// Queue is one team's ClusterQueue, and its LocalQueue in each of the team's namespaces.
type Queue struct {
	ClusterQueue string
	// Name is that of the LocalQueues, and of the cohort in which teams lend to each other.
	Name       string
	Namespaces []string
	// Open lets a LocalQueue in any namespace use it.
	Open   bool
	Borrow bool
	// Quotas are in the order in which Kueue tries them.
	Quotas []Quota
}

// Quota is what a queue is guaranteed of one flavor.
type Quota struct {
	Flavor
	Nominal corev1.ResourceList
}

// Covered lists the resources that the queue counts. Kueue admits no job that requests another.
func (q Queue) Covered() []corev1.ResourceName {
	all := corev1.ResourceList{}
	for _, quota := range q.Quotas {
		maps.Copy(all, quota.Nominal)
	}
	return slices.Sorted(maps.Keys(all))
}

// QueuedFlavors names the flavors whose jobs wait for a ProvisioningRequest.
func (q Queue) QueuedFlavors() []string {
	var queued []string
	for _, quota := range q.Quotas {
		if quota.Queued {
			queued = append(queued, quota.Name)
		}
	}
	return queued
}

// Render gives the queues with all that they refer to, and a WorkloadPriorityClass for each priority.
func Render(queues []Queue, priorities map[string]int) ([]manifests.Object, error) {
	data := struct {
		Topologies map[string][]string
		Flavors    map[string]Flavor
		Queued     bool
		Queues     []Queue
		Priorities map[string]int
	}{Topologies: map[string][]string{}, Flavors: map[string]Flavor{}, Queues: queues, Priorities: priorities}
	for _, queue := range queues {
		for _, quota := range queue.Quotas {
			data.Flavors[quota.Name] = quota.Flavor
			data.Queued = data.Queued || quota.Queued
			if quota.Topology != "" {
				data.Topologies[quota.Topology] = levels(quota.Topology)
			}
		}
	}
	return manifests.Render(templates, "queues.yaml", data)
}
