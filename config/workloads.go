package config

import "github.com/gkegpu/gkegpu/manifests"

// Workloads is the software in the cluster.
type Workloads struct{}

// WorkloadsPlan is what the WorkloadComponents component creates.
type WorkloadsPlan struct {
	Scope
	manifests.Set
	Grants []Grant
}

func planWorkloads(_ *Stack, p *Plan, _ *report) {
	p.Workloads = WorkloadsPlan{Scope: p.Scope}
}
