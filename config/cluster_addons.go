package config

import (
	"fmt"
	"slices"
)

// ClusterAddons are the parts that GKE itself installs.
type ClusterAddons struct {
	// HTTPLoadBalancing is GKE's Ingress and Gateway controllers. Unset, it is on.
	HTTPLoadBalancing *bool `json:"httpLoadBalancing,omitzero"`
	// HorizontalPodAutoscaling is on when unset.
	HorizontalPodAutoscaling *bool `json:"horizontalPodAutoscaling,omitzero"`
	// VerticalPodAutoscaling is off when unset.
	VerticalPodAutoscaling bool `json:"verticalPodAutoscaling,omitzero"`
	// NetworkPolicy enforces NetworkPolicy objects. Dataplane V2 always does. On the legacy
	// dataplane this is Calico, which is on when unset if the stack has policies.
	NetworkPolicy *bool `json:"networkPolicy,omitzero"`
	// PersistentDisk is the driver for Persistent Disk and Hyperdisk volumes. Unset, it is on.
	PersistentDisk *bool `json:"persistentDisk,omitzero"`
	// Filestore is the driver for Filestore volumes. Unset, it is on if the stack needs it.
	Filestore *bool `json:"filestore,omitzero"`
	// GCSFuse is the driver that mounts Cloud Storage buckets. Unset, it is on.
	GCSFuse *bool `json:"gcsFuse,omitzero"`
	// DNSCache runs a DNS cache on each node. Unset, it is off. A change re-creates the nodes.
	DNSCache bool `json:"dnsCache,omitzero"`
}

// AddonsPlan says which of GKE's own parts are on.
type AddonsPlan struct {
	HTTPLoadBalancing        bool // with the Gateway API
	HorizontalPodAutoscaling bool
	VerticalPodAutoscaling   bool
	Calico                   bool
	PersistentDisk           bool
	Filestore                bool
	GCSFuse                  bool
	DNSCache                 bool
}

// plan turns on from the start what a model needs, since each later change to a cluster takes minutes.
func (a ClusterAddons) plan(at key, n needs, dataplaneV2 bool) AddonsPlan {
	plan := AddonsPlan{
		HTTPLoadBalancing:        n.provide(featureGatewayAPI, at.field("httpLoadBalancing"), a.HTTPLoadBalancing, true),
		Filestore:                n.provide(featureFilestore, at.field("filestore"), a.Filestore, false),
		GCSFuse:                  n.provide(featureGCSFuse, at.field("gcsFuse"), a.GCSFuse, true),
		HorizontalPodAutoscaling: valueOr(a.HorizontalPodAutoscaling, true),
		PersistentDisk:           valueOr(a.PersistentDisk, true),
		VerticalPodAutoscaling:   a.VerticalPodAutoscaling,
		DNSCache:                 a.DNSCache,
	}
	at = at.field("networkPolicy")
	switch cilium, hasCilium := n.features[featureLegacyDataplane]; {
	case dataplaneV2:
		if !valueOr(a.NetworkPolicy, true) {
			at.fail(false, "Dataplane V2 always enforces network policy", "remove it, or set gkegpu:cluster.dataplane to legacy")
		}
	case hasCilium:
		if valueOr(a.NetworkPolicy, false) {
			at.fail(true, "this installs Calico, and "+cilium.path+" brings a network plugin of its own that enforces policies", "remove it")
		}
	default:
		plan.Calico = n.provide(featureNetworkPolicy, at, a.NetworkPolicy, false)
	}
	return plan
}

// provide decides a switch that the rest of the stack may need on.
func (n *needs) provide(f feature, at key, setting *bool, fallback bool) bool {
	by, needed := n.features[f]
	if needed && !valueOr(setting, true) {
		at.fail(false, fmt.Sprintf("%s needs %s", by.path, f), "remove this key")
	}
	return valueOr(setting, fallback || needed)
}

// planDataplane tells whether the cluster has Dataplane V2. Nothing changes that by implication,
// because it would replace the cluster.
func (c Cluster) planDataplane(at key, n needs) bool {
	legacy := c.Dataplane == "legacy"
	cilium, wantsLegacy := n.features[featureLegacyDataplane]
	wantV2 := []feature{featureMultiNetworking, featureDataplaneV2}
	i := slices.IndexFunc(wantV2, n.has)
	switch {
	case wantsLegacy && i >= 0:
		cilium.fail(nil, fmt.Sprintf("this replaces Dataplane V2, and %s needs %s", n.features[wantV2[i]].path, wantV2[i]),
			"remove it, or what needs that; a GPU pool takes gpuDirect: false")
	case wantsLegacy && !legacy:
		cilium.fail(nil, "this replaces Dataplane V2, which the cluster has unless told otherwise",
			"set gkegpu:cluster.dataplane to legacy; that replaces a cluster which already exists")
	case legacy && i >= 0:
		at.fail(c.Dataplane, fmt.Sprintf("%s needs %s, which the legacy dataplane lacks", n.features[wantV2[i]].path, wantV2[i]),
			"remove this key, or what needs that; a GPU pool takes gpuDirect: false")
	}
	return !legacy
}
