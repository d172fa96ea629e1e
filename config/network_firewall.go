package config

import (
	"net/netip"
	"slices"

	"github.com/gkegpu/gkegpu/internal/names"
)

// Firewall is the rules beyond those that GKE makes itself.
type Firewall struct {
	// Enabled is true when unset, and admits the control plane to webhooks and the load balancer to
	// pods. Turn it off where a network team keeps the rules.
	Enabled *bool `json:"enabled,omitzero"`
	// WebhookPorts are the container ports of your own webhooks. The control plane can always reach
	// 443, 8082, 8443, 9443, 10250 and 15017, which cover the built-in controllers.
	WebhookPorts []int `json:"webhookPorts,omitzero"`
	// IntraCluster lets nodes send to nodes, pods and the control plane, in a VPC that denies egress. Unset, it is false.
	IntraCluster bool `json:"intraCluster,omitzero"`
	// Shadow adds logged copies of GKE's own rules, which cannot log. Unset, it is false.
	Shadow bool `json:"shadow,omitzero"`
}

// FirewallRule allows some traffic to the cluster's nodes, or from them.
type FirewallRule struct {
	Role     string // its part of the name
	Name     string
	Purpose  string
	Egress   bool
	Peers    []netip.Prefix // where the traffic comes from, or goes to
	TCPPorts []int          // empty for every port
	// Protocols are those allowed besides TCP.
	Protocols []string
	Logged    bool
	// A rule applies to the nodes with Tag, or else to traffic for Targets.
	Tag     string
	Targets []netip.Prefix
}

// LoadBalancerRule is the Role of the rule that a gateway needs.
const LoadBalancerRule = "load-balancers"

const maxPort = 65535

func (f Firewall) plan(at key, n needs) Firewall {
	if !valueOr(f.Enabled, true) {
		refuseAllBut(at, f, "enabled is false, so this has no effect", "remove one of the two", "enabled")
	}
	for i, port := range f.WebhookPorts {
		between(at.field("webhookPorts").index(i), &port, 1, maxPort, 0)
	}
	// 8082 is Kueue's visibility API. While the control plane cannot reach that, no namespace finishes deleting.
	f.WebhookPorts = sortedSet([]int{443, 8082, 8443, 9443, 10250, 15017}, n.webhookPorts, f.WebhookPorts)
	return f
}

// FirewallRules are the rules for the ranges that the plan knows.
func (p NetworkPlan) FirewallRules() []FirewallRule {
	if !valueOr(p.firewall.Enabled, true) {
		return nil
	}
	known := func(ranges ...netip.Prefix) []netip.Prefix {
		return slices.DeleteFunc(ranges, func(r netip.Prefix) bool { return !r.IsValid() })
	}
	everything := []string{"udp", "icmp", "sctp", "esp", "ah"}

	rules := []FirewallRule{{
		Role: "webhooks", Purpose: "The control plane calls admission webhooks", Peers: known(p.ControlPlaneRange), TCPPorts: p.firewall.WebhookPorts,
	}}
	if p.ProxyRange.IsValid() {
		rules = append(rules, FirewallRule{
			Role: LoadBalancerRule, Purpose: "Load balancers and their health checks reach pods",
			Peers: []netip.Prefix{p.ProxyRange, netip.MustParsePrefix("35.191.0.0/16"), netip.MustParsePrefix("130.211.0.0/22")},
		})
	}
	if p.firewall.IntraCluster {
		rules = append(rules, FirewallRule{
			Role: "intra-cluster", Purpose: "Nodes send to the rest of the cluster", Egress: true,
			Peers: known(p.NodeRange, p.PodRange, p.ControlPlaneRange), Protocols: everything,
		})
	}
	if p.firewall.Shadow {
		rules = append(rules,
			FirewallRule{Role: "shadow-pods", Purpose: "Logs traffic from pods", Logged: true, Peers: known(p.PodRange), Protocols: everything},
			FirewallRule{Role: "shadow-nodes", Purpose: "Logs traffic from nodes", Logged: true, Peers: known(p.NodeRange), Protocols: []string{"udp", "icmp"}},
			FirewallRule{
				Role: "shadow-control-plane", Purpose: "Logs traffic from the control plane", Logged: true,
				Peers: known(p.ControlPlaneRange), TCPPorts: []int{443, 10250},
			})
	}

	// A rule without peers would admit the whole internet.
	rules = slices.DeleteFunc(rules, func(rule FirewallRule) bool { return len(rule.Peers) == 0 })
	for i := range rules {
		rule := &rules[i]
		rule.Name = p.cloudName(names.MaxLabel, rule.Role)
		if p.Cluster != nil && !rule.Egress {
			rule.Targets = known(p.NodeRange, p.PodRange) // the cluster's own nodes, where the controllers run, lack our tag
		} else {
			rule.Tag = p.NodeTag()
		}
	}
	return rules
}
