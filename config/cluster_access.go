package config

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
)

// Access is who can reach the cluster, and how.
type Access struct {
	// AuthorizedNetworks are the ranges that may reach the control plane, this machine's among
	// them. They are required with a public endpoint.
	AuthorizedNetworks []string `json:"authorizedNetworks,omitzero"`
	// GoogleCloudAccess also admits every public address of Google Cloud, whoever holds it. Unset, it is false.
	GoogleCloudAccess bool `json:"googleCloudAccess,omitzero"`
	// PrivateNodes gives nodes no public address. Unset, it is true. A change replaces the cluster.
	PrivateNodes *bool `json:"privateNodes,omitzero"`
	// PrivateEndpoint takes the control plane off the internet, and needs deployFromVpc. Unset, it is false.
	PrivateEndpoint bool `json:"privateEndpoint,omitzero"`
	// DeployFromVPC confirms that pulumi runs inside the VPC or on a network routed to it.
	DeployFromVPC bool `json:"deployFromVpc,omitzero"`
	// GlobalAccess lets other regions reach the control plane's private address. Unset, it is false.
	GlobalAccess bool `json:"globalAccess,omitzero"`
	// SecurityGroup is gke-security-groups@ and your domain. RBAC can then name the Google groups in it.
	SecurityGroup string `json:"securityGroup,omitzero"`
	// AuthCommand is the kubeconfig's credential plugin and its arguments. Unset, it is gke-gcloud-auth-plugin.
	AuthCommand []string `json:"authCommand,omitzero"`
}

// AccessPlan is who can reach the cluster, and how.
type AccessPlan struct {
	AuthorizedNetworks []string
	GoogleCloudAccess  bool
	PrivateNodes       bool
	PrivateEndpoint    bool
	GlobalAccess       bool
	SecurityGroup      string
	AuthCommand        []string
	// ControlPlaneRange is set with private nodes.
	ControlPlaneRange netip.Prefix
}

// DefaultAuthCommand is Google's credential plugin for kubectl.
const DefaultAuthCommand = "gke-gcloud-auth-plugin"

const maxAuthorizedNetworks = 50 // twice that with private nodes

var securityGroup = regexp.MustCompile(`^gke-security-groups@[-a-z0-9]+(\.[-a-z0-9]+)+$`)

func (a Access) privateNodes() bool { return valueOr(a.PrivateNodes, true) }

func (a Access) authCommand(at key) []string {
	if len(a.AuthCommand) == 0 {
		return []string{DefaultAuthCommand}
	}
	if a.AuthCommand[0] == "" {
		at.field("authCommand").index(0).fail("", "the first item is the program to run", "name it, or remove authCommand")
	}
	return slices.Clone(a.AuthCommand)
}

func (a Access) planAccess(at key, plan *AccessPlan) {
	plan.PrivateNodes, plan.PrivateEndpoint, plan.GlobalAccess = a.privateNodes(), a.PrivateEndpoint, a.GlobalAccess
	plan.GoogleCloudAccess, plan.SecurityGroup = a.GoogleCloudAccess, a.SecurityGroup
	plan.AuthorizedNetworks = a.planAuthorizedNetworks(at.field("authorizedNetworks"))

	switch {
	case a.PrivateEndpoint && !a.privateNodes():
		at.field("privateEndpoint").fail(true, "only a cluster with private nodes has a private endpoint", "remove it, or privateNodes")
	case a.PrivateEndpoint && !a.DeployFromVPC:
		at.field("privateEndpoint").fail(true, "from outside the VPC the cluster would be built and the first Kubernetes call would then time out",
			"run pulumi inside the VPC or over a VPN and set gkegpu:cluster.deployFromVpc to true, or remove privateEndpoint")
	case a.DeployFromVPC && !a.PrivateEndpoint:
		at.field("deployFromVpc").fail(true, "this has no effect on a public endpoint", "remove it, or set privateEndpoint to true")
	}
	if a.GlobalAccess && !a.privateNodes() {
		at.field("globalAccess").fail(true, "only a cluster with private nodes has a private address to share", "remove it, or privateNodes")
	}
	if a.GoogleCloudAccess && a.PrivateEndpoint {
		at.field("googleCloudAccess").fail(true, "a private endpoint admits no public address", "remove it, or privateEndpoint")
	}
	if a.SecurityGroup != "" && !securityGroup.MatchString(a.SecurityGroup) {
		at.field("securityGroup").fail(a.SecurityGroup, "GKE looks for groups only in one that is named gke-security-groups",
			"write gke-security-groups@ and your domain")
	}
}

func (a Access) planAuthorizedNetworks(at key) []string {
	limit := maxAuthorizedNetworks
	if a.privateNodes() {
		limit *= 2
	}
	switch {
	case len(a.AuthorizedNetworks) == 0 && !a.PrivateEndpoint:
		at.fail(nil, "the control plane's public endpoint admits only the ranges listed here",
			"list this machine's public address, such as [203.0.113.7/32]")
	case len(a.AuthorizedNetworks) > limit:
		at.fail(nil, fmt.Sprintf("GKE takes at most %d ranges, and there are %d", limit, len(a.AuthorizedNetworks)), "merge or remove some")
		return nil
	}

	private := 0
	for i, text := range a.AuthorizedNetworks {
		if text == PlaceholderNetwork {
			at.index(i).placeholder(text, "put this machine's public address in place of YOUR_IP")
			continue
		}
		switch network, ok := parseRange(at.index(i), text); {
		case !ok:
		case internal(network):
			private++
		case a.PrivateEndpoint:
			at.index(i).fail(text, "a private endpoint admits only private ranges", "remove this range, or privateEndpoint")
		case network.Bits() == 0:
			at.index(i).warn(text, "this opens the control plane to the whole internet", "list only the ranges that you deploy from")
		}
	}
	if private > 0 && private == len(a.AuthorizedNetworks) && !a.PrivateEndpoint && !a.GoogleCloudAccess {
		at.warn(nil, "every range is private, and pulumi connects to the public endpoint, which will not see such an address",
			"add this machine's public address, or set privateEndpoint and deployFromVpc")
	}
	return sortedSet(a.AuthorizedNetworks)
}
