package config

import (
	"errors"

	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/manifests/identities"
	"github.com/gkegpu/gkegpu/manifests/nodes"
)

// clusterSet is the Kubernetes objects that the cluster's and the network's settings imply.
func clusterSet(s *Stack, p *Plan) (manifests.Set, error) {
	var accounts []identities.Account
	for _, identity := range s.Cluster.WorkloadIdentities {
		accounts = append(accounts, identities.Account{
			Name: identity.Name, Namespace: identity.namespace(), Email: identity.account(p.Scope, s.Cluster.NodeAccount).Email,
		})
	}
	var networks []nodes.Network
	for _, extra := range s.Network.ExtraNetworks {
		for _, nic := range extra.nics(p.Scope) {
			networks = append(networks, nodes.Network{Name: nic.Role, VPC: nic.VPC, Subnet: nic.Subnet})
		}
	}
	accountObjects, accountsErr := identities.Objects(accounts)
	set, networksErr := nodes.Networks(networks)
	set.Objects = append(set.Objects, accountObjects...)
	return set, errors.Join(accountsErr, networksErr)
}
