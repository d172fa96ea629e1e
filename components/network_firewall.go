package components

import (
	"net/netip"
	"strconv"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// shadowPriority is just ahead of GKE's own rules, so that the logged copy is the one that matches.
const shadowPriority = 999

func (n *Network) createFirewall(ctx *pulumi.Context, name string) error {
	n.Firewalls = map[string]*compute.Firewall{}
	for _, rule := range n.plan.FirewallRules() {
		args := firewallArgs(rule)
		args.Project, args.Network = pulumi.String(n.plan.HostProject), n.Primary.Network
		firewall, err := compute.NewFirewall(ctx, name+"-"+rule.Role, args, n.child()...)
		if err != nil {
			return err
		}
		n.Firewalls[rule.Role] = firewall
		if rule.Role == config.LoadBalancerRule {
			n.LoadBalancing = append(n.LoadBalancing, firewall)
		} else {
			n.Egress = append(n.Egress, firewall)
		}
	}
	return nil
}

func firewallArgs(rule config.FirewallRule) *compute.FirewallArgs {
	var ports []string
	for _, port := range rule.TCPPorts {
		ports = append(ports, strconv.Itoa(port))
	}
	allows := compute.FirewallAllowArray{compute.FirewallAllowArgs{Protocol: pulumi.String("tcp"), Ports: optionalStrings(ports)}}
	for _, protocol := range rule.Protocols {
		allows = append(allows, compute.FirewallAllowArgs{Protocol: pulumi.String(protocol)})
	}

	args := &compute.FirewallArgs{Name: pulumi.String(rule.Name), Description: pulumi.String(rule.Purpose), Allows: allows}
	if rule.Egress {
		args.Direction, args.DestinationRanges = pulumi.String("EGRESS"), rangeInputs(rule.Peers)
	} else {
		args.Direction, args.SourceRanges, args.DestinationRanges = pulumi.String("INGRESS"), rangeInputs(rule.Peers), rangeInputs(rule.Targets)
	}
	if rule.Tag != "" {
		args.TargetTags = pulumi.ToStringArray([]string{rule.Tag})
	}
	if rule.Logged {
		args.Priority, args.LogConfig = pulumi.Int(shadowPriority), &compute.FirewallLogConfigArgs{Metadata: pulumi.String("INCLUDE_ALL_METADATA")}
	}
	return args
}

func rangeInputs(ranges []netip.Prefix) pulumi.StringArrayInput {
	var texts []string
	for _, r := range ranges {
		texts = append(texts, r.String())
	}
	return optionalStrings(texts)
}
