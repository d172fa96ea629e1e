package main

import "github.com/gkegpu/gkegpu/config"

// request is what a team may choose.
type request struct {
	MachineType string `json:"machineType"`
	Zone        string `json:"zone"`
	Nodes       int    `json:"nodes"`
	// Batch installs Kueue and JobSet.
	Batch bool `json:"batch"`
	// Model, if set, is served under the name "chat".
	Model string `json:"model"`
}

// platform is what is the same for every team.
type platform struct {
	project, region, network string
	chartSources             map[string]string
}

// settings is the typed equivalent of a stack file.
func (p platform) settings(team string, asked request) *config.Stack {
	pool := config.GPUPool{Name: "gpu", MachineType: asked.MachineType, Zones: []string{asked.Zone}}
	pool.Nodes, pool.Capacity = &asked.Nodes, "spot"
	stack := &config.Stack{
		Name:         stackOf(team),
		Project:      p.project,
		Region:       p.region,
		Labels:       map[string]string{"team": team},
		GPUPools:     []config.GPUPool{pool},
		ChartSources: p.chartSources,
	}
	stack.Cluster.AuthorizedNetworks = []string{p.network}
	stack.Cluster.DeletionProtection = new(false) // A team may give its cluster back.
	stack.Workloads.Kueue.Enabled = &asked.Batch
	stack.Workloads.JobSet.Enabled = &asked.Batch
	if asked.Model != "" {
		stack.Inference.Models = []config.Model{{Name: "chat", Model: asked.Model, Pool: pool.Name}}
	}
	return stack
}
