package gcp

import (
	"path"
	"slices"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gateway"
)

type router struct {
	scoped
	Network string
}

func (r *router) id() string      { return r.regional("routers", r.Name) }
func (r *router) needs() []string { return []string{networkID(r.Project, r.Network)} }

func (r *router) computed() bridge.Properties {
	return bridge.Properties{"selfLink": computeAPI + r.id()}
}

func (r *router) admit(c *Cloud, _ spec) error {
	return firstOf(checkName(r.Name, 63), c.checkPlain(r.needs()[0], "Cloud Router"))
}

type routerNAT struct {
	scoped
	Router, NATIPAllocateOption   string
	SourceSubnetworkIPRangesToNAT string
	NATIPs                        []string
	Subnetworks                   []struct{ Name string }
}

func (n *routerNAT) id() string { return path.Join(n.regional("routers", n.Router), n.Name) }

func (n *routerNAT) needs() []string {
	needs := []string{n.regional("routers", n.Router)}
	for _, subnet := range n.Subnetworks {
		needs = append(needs, n.regional("subnetworks", subnet.Name))
	}
	for _, ip := range n.NATIPs {
		needs = append(needs, n.regional("addresses", ip))
	}
	return needs
}

func (n *routerNAT) admit(*Cloud, spec) error {
	return firstOf(
		checkName(n.Name, 63),
		refuse((n.NATIPAllocateOption == "MANUAL_ONLY") != (len(n.NATIPs) > 0), "natIps go with MANUAL_ONLY, and only with it"),
		refuse((n.SourceSubnetworkIPRangesToNAT == "LIST_OF_SUBNETWORKS") != (len(n.Subnetworks) > 0),
			"subnetworks go with LIST_OF_SUBNETWORKS, and only with it"),
	)
}

type firewall struct {
	scoped
	Network, Direction                              string
	Allows, Denies                                  []struct{}
	SourceRanges, SourceTags, SourceServiceAccounts []string
	TargetTags, TargetServiceAccounts               []string
}

func (f *firewall) id() string      { return resolve(f.Name, f.Project, "global/firewalls") }
func (f *firewall) needs() []string { return []string{networkID(f.Project, f.Network)} }

func (f *firewall) computed() bridge.Properties {
	return bridge.Properties{"selfLink": computeAPI + f.id()}
}

func (f *firewall) admit(c *Cloud, _ spec) error {
	tags, accounts := len(f.SourceTags)+len(f.TargetTags), len(f.SourceServiceAccounts)+len(f.TargetServiceAccounts)
	return firstOf(
		checkName(f.Name, 63),
		c.checkPlain(f.needs()[0], "VPC firewall rules"),
		refuse(segment(f.needs()[0], "projects") != f.Project, "A firewall rule must be in the project of its network"),
		refuse((len(f.Allows) > 0) == (len(f.Denies) > 0), "Exactly one of allow and deny must be given"),
		refuse(f.Direction != "EGRESS" && len(f.SourceRanges)+len(f.SourceTags)+len(f.SourceServiceAccounts) == 0,
			"An ingress rule needs source ranges, tags or service accounts"),
		refuse(tags > 0 && accounts > 0, "A rule cannot name both tags and service accounts"),
	)
}

type address struct {
	scoped
	AddressType, Subnetwork string
	Labels                  map[string]string
	// value is a loopback address with a port, where the gateway stand-in can listen.
	value string
}

func (a *address) id() string { return a.regional("addresses", a.Name) }

func (a *address) needs() []string {
	if a.Subnetwork == "" {
		return nil
	}
	return []string{a.regional("subnetworks", a.Subnetwork)}
}

func (a *address) computed() bridge.Properties {
	return bridge.Properties{"selfLink": computeAPI + a.id(), "address": a.value}
}

func (a *address) admit(c *Cloud, previous spec) (err error) {
	subnet := find[*subnetwork](c, a.regional("subnetworks", a.Subnetwork))
	if old, ok := previous.(*address); ok {
		a.value = old.value
	} else {
		a.value, err = loopback.FreeAddress()
	}
	return firstOf(
		err,
		checkName(a.Name, 63),
		checkLabels(a.Labels),
		refuse((a.AddressType == "INTERNAL") != (subnet != nil), "An internal address needs a subnetwork, and an external one takes none"),
		refuse(subnet != nil && subnet.proxyOnly(), "An address cannot be reserved in a proxy-only subnet"),
	)
}

func (a *address) dismiss(c *Cloud) error {
	for _, plane := range c.planes {
		if rule := gateway.ForwardingRule(a.Name); slices.Contains(plane.loadBalancer, rule) {
			return inUse(a.id(), rule)
		}
	}
	return nil
}

type resourcePolicy struct {
	scoped
	WorkloadPolicy struct{ Type, AcceleratorTopology string }
}

func (p *resourcePolicy) id() string               { return p.regional("resourcePolicies", p.Name) }
func (p *resourcePolicy) admit(*Cloud, spec) error { return checkName(p.Name, 63) }

func (p *resourcePolicy) computed() bridge.Properties {
	return bridge.Properties{"selfLink": computeAPI + p.id()}
}

func (p *resourcePolicy) spansNVL72() bool {
	return p != nil && p.WorkloadPolicy.Type == "HIGH_THROUGHPUT" && p.WorkloadPolicy.AcceleratorTopology == "1x72"
}
