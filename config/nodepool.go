package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// NodeSettings are the keys that CPU and GPU pools share.
type NodeSettings struct {
	// Nodes is a fixed size: a total, spread evenly over the zones. Set either this or maxNodes.
	Nodes *int `json:"nodes,omitzero"`
	// MinNodes is the total below which the autoscaler does not shrink the pool. Unset, it is 0.
	MinNodes *int `json:"minNodes,omitzero"`
	// MaxNodes turns on autoscaling, up to this total.
	MaxNodes *int `json:"maxNodes,omitzero"`
	// DiskSizeGB is the size of the boot disk. Unset, it follows from the machine type.
	DiskSizeGB *int `json:"diskSizeGb,omitzero"`
	// DiskType is the type of the boot disk. Unset, it follows from the machine type.
	DiskType string `json:"diskType,omitzero" enum:"pd-standard,pd-balanced,pd-ssd,hyperdisk-balanced"`
	// ImageType is COS_CONTAINERD when unset.
	ImageType string `json:"imageType,omitzero" enum:"COS_CONTAINERD,UBUNTU_CONTAINERD"`
	// LocalSSDs is how many local SSDs back each node's ephemeral storage. Unset, it is those
	// that the machine type always has.
	LocalSSDs *int `json:"localSsds,omitzero"`
	// Labels are Kubernetes labels for the nodes.
	Labels map[string]string `json:"labels,omitzero"`
	// Taints keep pods off the nodes unless they tolerate them.
	Taints []Taint `json:"taints,omitzero"`
	// MaxPodsPerNode is 8 to 512. Unset, it is the cluster's.
	MaxPodsPerNode *int `json:"maxPodsPerNode,omitzero"`
	// SecureBoot is true when unset. Turn it off to load unsigned kernel modules.
	SecureBoot *bool `json:"secureBoot,omitzero"`
	// AutoRepair has GKE re-create unhealthy nodes. Unset, it is on wherever the pool's capacity allows.
	AutoRepair *bool `json:"autoRepair,omitzero"`
	// AutoUpgrade has GKE keep the nodes at the control plane's version. Unset, it is on unless
	// version is set. Only a cluster outside the release channels can turn it off.
	AutoUpgrade *bool `json:"autoUpgrade,omitzero"`
	// Version pins the nodes' GKE version, in a cluster outside the release channels.
	Version string `json:"version,omitzero"`
	// MaxSurge is how many extra nodes an upgrade may add. Unset, it is 1 for CPU pools and 0 for GPU pools.
	MaxSurge *int `json:"maxSurge,omitzero"`
	// MaxUnavailable is how many nodes an upgrade may take down at once. Unset, it is 0 for CPU
	// pools, and follows the size of a GPU pool.
	MaxUnavailable *int `json:"maxUnavailable,omitzero"`
	// ServiceAccount is the address of an existing account for these nodes. Unset, it is the cluster's node account.
	ServiceAccount string `json:"serviceAccount,omitzero"`
	// ExtraNetworks are entries of gkegpu:network.extraNetworks, whose VPCs each node attaches to. A
	// change replaces the pool.
	ExtraNetworks []string `json:"extraNetworks,omitzero"`
	// Timeouts bound the pool's operations.
	Timeouts Timeouts `json:"timeouts,omitzero"`
	// DeletionProtection refuses to delete or replace the pool. Unset, it is the cluster's.
	DeletionProtection *bool `json:"deletionProtection,omitzero"`
}

// NodePoolPlan is one GKE node pool, as far as CPU and GPU pools are alike.
type NodePoolPlan struct {
	Scope
	Name        string
	MachineType string
	Zones       []string // empty for the three that GKE picks for a regional cluster
	Autoscaled  bool
	Balanced    bool // the autoscaler keeps the zones even
	MinNodes    int  // in total, as is MaxNodes; the two are equal for a fixed size
	MaxNodes    int
	Spot        bool

	DiskType   string
	DiskSizeGB int
	ImageType  string
	LocalSSDs  int
	NodeLabels map[string]string // less those that GKE adds
	Taints     []Taint           // likewise
	// StartupTaints are taken off each node by its network plugin, so no pod has to tolerate them.
	StartupTaints []Taint
	MaxPods       int
	ExtraNICs     []NIC

	SecureBoot     bool
	ServiceAccount string // empty for the cluster's node account
	Scopes         []string

	AutoRepair     bool
	AutoUpgrade    bool
	Version        string
	MaxSurge       int
	MaxUnavailable int

	Protected bool
	Timeouts  Timeouts
}

// Limits that GKE sets on a node pool.
const (
	minBootDiskGB     = 10
	maxBootDiskGB     = 65536
	maxUpgradedAtOnce = 20
)

const (
	defaultBootDiskGB = 100
	defaultImageType  = "COS_CONTAINERD"
)

// plan lays the settings over a pool's defaults, and applies the rules that hold for any machine.
func (n NodeSettings) plan(s *Stack, at key, pool NodePoolPlan) NodePoolPlan {
	if !slices.Equal(pool.Zones, s.Cluster.zones()) { // those are checked where they are written
		pool.checkZones(at.field("zones"), pool.Zones)
	}
	n.planSize(at, &pool)
	n.planUpgrades(at, s.Cluster, &pool)

	pool.DiskType = cmp.Or(n.DiskType, pool.DiskType)
	pool.DiskSizeGB = between(at.field("diskSizeGb"), n.DiskSizeGB, minBootDiskGB, maxBootDiskGB, cmp.Or(pool.DiskSizeGB, defaultBootDiskGB))
	pool.ImageType = cmp.Or(n.ImageType, pool.ImageType, defaultImageType)
	pool.LocalSSDs = valueOr(n.LocalSSDs, pool.LocalSSDs)
	pool.MaxPods = between(at.field("maxPodsPerNode"), n.MaxPodsPerNode, minPodsPerNode, maxPodsPerNode, s.Cluster.maxPods())
	pool.NodeLabels = pool.mergeLabels(at.field("labels"), n.Labels)
	pool.StartupTaints = s.Workloads.nodeTaints()
	pool.Taints = slices.DeleteFunc(mergeTaints(at.field("taints"), pool.Taints, n.Taints), func(taint Taint) bool {
		return slices.ContainsFunc(pool.StartupTaints, func(startup Taint) bool { return startup.Key == taint.Key })
	})
	pool.ExtraNICs = s.Network.attachExtraNetworks(at.field("extraNetworks"), n.ExtraNetworks, pool)

	checkAccount(at.field("serviceAccount"), n.ServiceAccount)
	pool.ServiceAccount = n.ServiceAccount
	pool.Scopes = s.Cluster.NodeAccount.scopes()
	pool.SecureBoot = valueOr(n.SecureBoot, true)
	pool.AutoRepair = valueOr(n.AutoRepair, pool.AutoRepair)
	pool.Protected = valueOr(n.DeletionProtection, s.Cluster.protected())
	pool.Timeouts = n.Timeouts.plan(at.field("timeouts"))
	return pool
}

func (n NodeSettings) planUpgrades(at key, cluster Cluster, pool *NodePoolPlan) {
	pool.Version, pool.AutoUpgrade = n.Version, valueOr(n.AutoUpgrade, n.Version == "")
	checkPoolVersion(at.field("version"), n.Version, cluster)
	switch {
	case n.Version != "" && pool.AutoUpgrade:
		at.field("version").fail(n.Version, "with autoUpgrade on, GKE would move the nodes off this version and each update would move them back",
			"remove version or autoUpgrade")
	case !pool.AutoUpgrade && cluster.Existing == nil && cluster.channel() != noChannel:
		name, value := "autoUpgrade", any(false)
		if n.Version != "" {
			name, value = "version", n.Version
		}
		at.field(name).fail(value, "in a release channel GKE upgrades every pool",
			"remove it and hold upgrades with gkegpu:cluster.freezeUntil, or set gkegpu:cluster.releaseChannel to none")
	}

	pool.MaxSurge = between(at.field("maxSurge"), n.MaxSurge, 0, maxUpgradedAtOnce, pool.MaxSurge)
	// A default gives way, so that stating one of the two is enough.
	unavailable := min(max(pool.MaxUnavailable, 1-pool.MaxSurge), maxUpgradedAtOnce-pool.MaxSurge)
	pool.MaxUnavailable = between(at.field("maxUnavailable"), n.MaxUnavailable, 0, maxUpgradedAtOnce, unavailable)
	if together := pool.MaxSurge + pool.MaxUnavailable; together == 0 || together > maxUpgradedAtOnce {
		at.field("maxUnavailable").fail(pool.MaxUnavailable,
			fmt.Sprintf("with maxSurge %d an upgrade would take %d nodes at once, and GKE takes 1 to %d", pool.MaxSurge, together, maxUpgradedAtOnce),
			"change maxSurge or maxUnavailable")
	}
}

// group is the pool as the scheduler will see it.
func (p NodePoolPlan) group(allocatable corev1.ResourceList) NodeGroup {
	group := NodeGroup{
		Name: p.Name, MachineType: p.MachineType, MinNodes: p.MinNodes, MaxNodes: p.MaxNodes, Surge: p.MaxSurge * p.zoneCount(),
		Labels:      p.labelsFromGKE(),
		Allocatable: corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(int64(p.MaxPods), resource.DecimalSI)},
	}
	maps.Copy(group.Labels, p.NodeLabels)
	maps.Copy(group.Allocatable, allocatable)
	for _, taint := range p.Taints {
		group.Taints = append(group.Taints, taint.onNode())
	}
	return group
}

// checkZones refuses zones outside the region, and repeats.
func (s Scope) checkZones(at key, zones []string) {
	for i, zone := range zones {
		s.checkZone(at.index(i), zone)
		if slices.Index(zones, zone) < i {
			at.index(i).fail(zone, "this zone is listed twice", "remove the repeat")
		}
	}
}

// between is a setting that has a range. Unset or refused, it is the fallback, so that later rules add no noise.
func between(at key, setting *int, least, most, fallback int) int {
	if setting != nil && (*setting < least || *setting > most) {
		at.fail(*setting, fmt.Sprintf("this must be between %d and %d", least, most), "choose a number in that range")
		return fallback
	}
	return valueOr(setting, fallback)
}
