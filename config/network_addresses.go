package config

import (
	"fmt"
	"math/bits"
	"net/netip"
)

// AddressUse is how many addresses of a range the stack takes at its largest.
type AddressUse struct {
	Name string `json:"name"` // nodes or pods
	// Range is empty, and Available 0, for an existing subnet until the preview looks it up.
	Range     string `json:"range,omitzero"`
	Needed    int    `json:"needed"`
	Available int    `json:"available,omitzero"`
}

// addressDemand is what the pools take when all are full and being upgraded.
type addressDemand struct {
	nodes        int
	podAddresses int
	gateway      int
	// provisioned is an estimate of what auto-provisioning may add.
	provisioned    int
	provisionedMax int // pods on each
}

const (
	subnetOverhead = 4 // addresses that Google keeps in each subnet
	// provisionedCPUs is the size that an auto-provisioned node is taken to have.
	provisionedCPUs = 16
)

// podBlock is what a node takes from the pod range: a power of two, and at least twice its pods.
func podBlock(maxPods int) int {
	if maxPods <= 0 {
		return 0
	}
	return 2 << bits.Len(uint(maxPods-1))
}

func (d *addressDemand) add(nodes, maxPods int) {
	d.nodes += nodes
	d.podAddresses += nodes * podBlock(maxPods)
}

func demandOf(p *Plan) addressDemand {
	var d, throwaway addressDemand
	for _, group := range p.nodes {
		d.add(group.MaxNodes+group.Surge, int(group.Allocatable.Pods().Value()))
	}
	// A new cluster starts with a node in each zone, which is gone before any pool of ours starts.
	if cluster := p.Cluster; cluster.Existing == nil && cluster.Location == p.Region {
		throwaway.add(regionalZones, cluster.MaxPods)
	} else if cluster.Existing == nil {
		throwaway.add(1, cluster.MaxPods)
	}
	d.nodes, d.podAddresses = max(d.nodes, throwaway.nodes), max(d.podAddresses, throwaway.podAddresses)

	if p.needs.has(featureGatewayAPI) {
		d.gateway = 1
	}
	if auto := p.Cluster.AutoProvisioning; auto != nil {
		spare := min(auto.Limits["cpu"].Max, maxResourceLimit) - declaredResources(p.nodes)["cpu"]
		d.provisioned, d.provisionedMax = max(spare, 0)/provisionedCPUs, p.Cluster.MaxPods
	}
	return d
}

// checkAddresses fills in Addresses, and refuses a known range that is too small.
func (p *NetworkPlan) checkAddresses(at key) {
	nodesAt, podsAt := at.field("nodeRange"), at.field("podRange")
	if p.Cluster != nil {
		nodesAt = at.report.key(clusterKey + ".existing")
		podsAt = nodesAt
	} else if p.Existing {
		nodesAt, podsAt = at.field("existing").field("subnet"), at.field("podRangeName")
	}
	d := p.demand
	p.Addresses = []AddressUse{
		rangeUse{
			name: "nodes", in: p.NodeRange, overhead: subnetOverhead, needed: d.nodes + d.gateway, later: d.provisioned,
			why: fmt.Sprintf("up to %d nodes, surge nodes included, take one each", d.nodes),
			or:  "the pools' sizes",
		}.check(nodesAt),
		rangeUse{
			name: "pods", in: p.PodRange, needed: d.podAddresses, later: d.provisioned * podBlock(d.provisionedMax),
			why: fmt.Sprintf("up to %d nodes, surge nodes included, each take a block of at least twice their maxPodsPerNode", d.nodes),
			or:  "the pools' sizes or maxPodsPerNode",
		}.check(podsAt),
	}
}

// prefixFor is the length of the smallest range with that many addresses.
func prefixFor(addresses int) int { return max(32-bits.Len(uint(addresses-1)), 0) }

// rangeUse is a demand on one range, and the words for it.
type rangeUse struct {
	name     string
	in       netip.Prefix
	overhead int
	needed   int
	later    int // what auto-provisioning may add
	why, or  string
}

func (u rangeUse) check(at key) AddressUse {
	use := AddressUse{Name: u.name, Needed: u.needed}
	if !u.in.IsValid() {
		return use
	}
	use.Range, use.Available = u.in.String(), 1<<(32-u.in.Bits())-u.overhead
	switch {
	case u.needed > use.Available:
		at.fail(use.Range, fmt.Sprintf("this has %d addresses for %s, and %d are needed: %s", use.Available, u.name, u.needed, u.why),
			fmt.Sprintf("use a /%d or larger, or lower %s", prefixFor(u.needed+u.overhead), u.or))
	case u.needed+u.later > use.Available:
		at.warn(use.Range, fmt.Sprintf("with nodes of %d vCPUs, auto-provisioning would run out of addresses for %s before it reaches its limit", provisionedCPUs, u.name),
			fmt.Sprintf("use a /%d or larger, or lower gkegpu:cluster.autoProvisioning.cpu.max", prefixFor(u.needed+u.later+u.overhead)))
	}
	return use
}
