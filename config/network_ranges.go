package config

import (
	"fmt"
	"net/netip"
	"slices"

	"go4.org/netipx"
)

// namedRange is an address range, as messages speak of it.
type namedRange struct {
	netip.Prefix
	name string
}

// rangeSetting is one of the network's ranges and its rules.
type rangeSetting struct {
	name            string
	text            string
	planned         *netip.Prefix
	widest, finest  int    // prefix lengths
	preferred, pool string // the default, and where to look if that is taken
	wanted          bool   // whether it gets a default
}

// planRanges checks the stated ranges, and fits the defaults around them. Nothing else moves a
// default, so adding a pool never does.
func (n Network) planRanges(at key, plan *NetworkPlan) {
	created := !plan.Existing
	settings := []rangeSetting{
		{"podRange", n.PodRange, &plan.PodRange, 8, 24, "10.4.0.0/14", "10.128.0.0/9", created},
		{"nodeRange", n.NodeRange, &plan.NodeRange, 8, 29, "10.0.0.0/20", "10.128.0.0/9", created},
		{"serviceRange", n.ServiceRange, &plan.ServiceRange, 16, 28, "10.0.32.0/20", "10.128.0.0/9", created},
		{"proxyRange", n.ProxyRange, &plan.ProxyRange, 8, 26, "10.0.48.0/23", "10.128.0.0/9", created},
		{"controlPlaneRange", n.ControlPlaneRange, &plan.ControlPlaneRange, 28, 28, "172.16.0.32/28", "192.168.0.0/16", created && plan.privateNodes},
	}
	if n.ControlPlaneRange != "" && !plan.privateNodes {
		at.field("controlPlaneRange").fail(n.ControlPlaneRange, "only a cluster with private nodes has this range", "remove it, or gkegpu:cluster.privateNodes")
	}

	var taken []namedRange
	for _, s := range settings {
		at := at.field(s.name)
		if stated, ok := parseSubnetRange(at, s.text, s.widest, s.finest); ok && checkApart(at, stated, taken) {
			*s.planned, taken = stated, append(taken, namedRange{stated, at.path})
		}
	}
	if docker := netip.MustParsePrefix("172.17.0.0/16"); plan.ControlPlaneRange.Overlaps(docker) {
		at.field("controlPlaneRange").fail(n.ControlPlaneRange, "GKE keeps "+docker.String()+" from the control plane", "use another, such as 172.16.0.32/28")
	}

	for _, s := range settings {
		if s.text != "" || !s.wanted {
			continue
		}
		free, ok := freeRange(netip.MustParsePrefix(s.preferred), taken, s.pool, "100.64.0.0/10", "172.20.0.0/14")
		if !ok {
			at.field(s.name).fail(nil, "the other ranges leave no private space for this one", "set it, or make the others smaller")
		}
		*s.planned, taken = free, append(taken, namedRange{free, s.name})
	}
}

// primaryRanges are those of the cluster's own VPC that are known.
func (p NetworkPlan) primaryRanges() []namedRange {
	return slices.DeleteFunc([]namedRange{
		{p.NodeRange, "the node range"}, {p.PodRange, "the pod range"}, {p.ServiceRange, "the service range"},
		{p.ControlPlaneRange, "the control plane's range"}, {p.ProxyRange, "the proxy-only subnet"},
	}, func(r namedRange) bool { return !r.IsValid() })
}

// freeRange is the preferred range, or else one of its size from the first pool that has room.
func freeRange(preferred netip.Prefix, taken []namedRange, pools ...string) (netip.Prefix, bool) {
	for _, pool := range append([]string{preferred.String()}, pools...) {
		var builder netipx.IPSetBuilder
		builder.AddPrefix(netip.MustParsePrefix(pool))
		for _, r := range taken {
			builder.RemovePrefix(r.Prefix)
		}
		space, _ := builder.IPSet() // its only complaint is about ranges that were refused, which it leaves out
		if free, _, ok := space.RemoveFreePrefix(uint8(preferred.Bits())); ok {
			return free, true
		}
	}
	return netip.Prefix{}, false
}

func checkApart(at key, r netip.Prefix, others []namedRange) bool {
	i := slices.IndexFunc(others, func(other namedRange) bool { return other.Overlaps(r) })
	if i >= 0 {
		at.fail(r.String(), fmt.Sprintf("this overlaps %s, %s", others[i].name, others[i].Prefix), "choose ranges that share no address")
	}
	return i < 0
}

// parseRange reads an IPv4 range in CIDR notation.
func parseRange(at key, text string) (netip.Prefix, bool) {
	r, err := netip.ParsePrefix(text)
	address, addressErr := netip.ParseAddr(text)
	switch {
	case addressErr == nil && address.Is4():
		at.fail(text, "this is an address, and a range is wanted", "write "+text+"/32 for this address alone")
	case err != nil || !r.Addr().Is4():
		at.fail(text, "this is not an IPv4 range", "write an address and a prefix length, such as 10.0.0.0/20")
	case r != r.Masked():
		at.fail(text, fmt.Sprintf("a /%d does not start at this address", r.Bits()), "write "+r.Masked().String())
	default:
		return r, true
	}
	return netip.Prefix{}, false
}

// parseSubnetRange reads a range that a VPC is to route. An unset one is not an error.
func parseSubnetRange(at key, text string, widest, finest int) (netip.Prefix, bool) {
	if text == "" {
		return netip.Prefix{}, false
	}
	r, ok := parseRange(at, text)
	forbidden := []string{"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "199.36.153.4/30", "199.36.153.8/30", "224.0.0.0/4", "255.255.255.255/32"}
	clash := slices.IndexFunc(forbidden, func(other string) bool { return r.Overlaps(netip.MustParsePrefix(other)) })
	switch {
	case !ok:
	case widest == finest && r.Bits() != widest:
		at.fail(text, fmt.Sprintf("this must be exactly a /%d", widest), "write "+netip.PrefixFrom(r.Addr(), widest).Masked().String())
	case r.Bits() < widest || r.Bits() > finest:
		at.fail(text, fmt.Sprintf("this must be between a /%d and a /%d", widest, finest), "change the prefix length")
	case clash >= 0:
		at.fail(text, "a VPC cannot use addresses in "+forbidden[clash], "use a private range, such as one in 10.0.0.0/8")
	case !internal(r):
		at.warn(text, "these are public addresses, whose real holders the cluster could not reach", "use a private range, such as one in 10.0.0.0/8")
		return r, true
	default:
		return r, true
	}
	return netip.Prefix{}, false
}

// internal tells whether a range lies wholly in space that the internet does not route.
func internal(r netip.Prefix) bool {
	return slices.ContainsFunc([]string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "198.18.0.0/15", "240.0.0.0/4"},
		func(text string) bool {
			space := netip.MustParsePrefix(text)
			return space.Bits() <= r.Bits() && space.Contains(r.Addr())
		})
}
