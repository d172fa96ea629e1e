package config

import (
	"cmp"
	"reflect"
	"slices"
)

// Plan is a checked stack with every default and derived value filled in. Each component
// takes its own part.
type Plan struct {
	Scope
	Network   NetworkPlan
	Cluster   ClusterPlan
	GPUPools  []GPUPoolPlan
	Workloads WorkloadsPlan
	Inference InferencePlan

	// Warnings do not stop a deployment.
	Warnings Problems
	// Placeholders pass check, and stop a deployment.
	Placeholders Problems

	needs needs
	nodes []NodeGroup
}

// Resolve applies the defaults and the rules, and leaves s as it was. Its error is a Problems.
// It reads the local files that the settings name, and never uses the network.
func (s *Stack) Resolve() (*Plan, error) {
	r := &report{source: s.source, errors: slices.Clone(s.source.errors), warnings: slices.Clone(s.source.warnings)}
	checkTags(r.key(""), reflect.ValueOf(*s))

	// Each step reads the steps before it, and carries on after a problem so that all are reported.
	// What runs in the cluster comes first, since it decides what the cluster and network must offer.
	p := &Plan{Scope: planScope(s, r)}
	planGPUPools(s, p, r)
	planInference(s, p, r)
	completeWorkloads := planWorkloads(s, p, r)
	planCluster(s, p, r)
	planNetwork(s, p, r)
	planGatewayAccess(p, r)
	completeWorkloads()
	checkScheduling(p, r)

	if len(r.errors) > 0 {
		slices.SortStableFunc(r.errors, func(a, b Problem) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
		})
		return nil, slices.Compact(r.errors)
	}
	p.Warnings, p.Placeholders = r.warnings, r.placeholders
	return p, nil
}

// Protects tells whether the stack has a protected cluster or pool of its own.
func (p *Plan) Protects() bool {
	return p.Cluster.Existing == nil && p.Cluster.Protected ||
		slices.ContainsFunc(p.Cluster.Pools(), func(pool NodePoolPlan) bool { return pool.Protected }) ||
		slices.ContainsFunc(p.GPUPools, func(pool GPUPoolPlan) bool { return pool.Protected })
}
