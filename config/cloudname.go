package config

import "github.com/gkegpu/gkegpu/internal/names"

// cloudName names one of the stack's cloud resources by its role. Many kinds are global in a
// project, so the region is part of the name, and a hash keeps the parts apart where it is cut.
func (s Scope) cloudName(limit int, role ...string) string {
	return names.Unique(limit, append(append([]string{s.ClusterName}, role...), s.Region)...)
}

// NodeTag is the network tag on all of the stack's nodes, by which firewall rules find them.
func (s Scope) NodeTag() string { return s.cloudName(names.MaxLabel, "nodes") }
