package config

import "strings"

// Summary is what a stack will hold.
type Summary struct {
	Cluster   string         `json:"cluster"`
	Location  string         `json:"location"`
	Existing  bool           `json:"existing"`
	Protected bool           `json:"protected"`
	CPUPools  []PoolSummary  `json:"cpuPools,omitzero"`
	GPUPools  []GPUDemand    `json:"gpuPools,omitzero"`
	GPUs      map[string]int `json:"gpus,omitzero"`  // by model, with every pool at its largest
	Quota     map[string]int `json:"quota,omitzero"` // likewise, by the regional quota's name
	Addresses []AddressUse   `json:"addresses,omitzero"`
	Models    []ModelSummary `json:"models,omitzero"`
	Charts    []string       `json:"charts,omitzero"`
	Objects   int            `json:"objects"`
}

// PoolSummary is the size of a CPU pool.
type PoolSummary struct {
	Pool        string `json:"pool"`
	MachineType string `json:"machineType"`
	MinNodes    int    `json:"minNodes"`
	MaxNodes    int    `json:"maxNodes"`
}

// ModelSummary is how a model fits. The fields are those of ModelPlan.
type ModelSummary struct {
	Name        string  `json:"name"`
	Model       string  `json:"model"`
	Pool        string  `json:"pool"`
	MinReplicas int     `json:"minReplicas"`
	MaxReplicas int     `json:"maxReplicas"`
	GPUs        int     `json:"gpus"`
	GPUsChosen  bool    `json:"gpusChosen"`
	Nodes       int     `json:"nodes"`
	WeightsGiB  float64 `json:"weightsGiB,omitzero"`
	CacheTokens int     `json:"cacheTokens,omitzero"`
}

// Summary gathers the figures that check prints.
func (p *Plan) Summary() Summary {
	s := Summary{
		Cluster: p.ClusterName, Location: p.Cluster.Location, Existing: p.Cluster.Existing != nil, Protected: p.Cluster.Protected,
		GPUPools: p.GPUDemand(), GPUs: map[string]int{}, Quota: map[string]int{}, Addresses: p.Network.Addresses,
		Objects: len(p.Workloads.Objects) + len(p.Inference.Objects),
	}
	if s.Existing {
		s.Cluster = p.Cluster.Existing.Name
	}
	for _, pool := range p.Cluster.Pools() {
		s.CPUPools = append(s.CPUPools, PoolSummary{pool.Name, pool.MachineType, pool.MinNodes, pool.MaxNodes})
	}
	for _, pool := range s.GPUPools {
		s.GPUs[pool.Model] += pool.GPUs
		if pool.Quota != "" {
			s.Quota[pool.Quota] += pool.GPUs
		}
	}
	for _, m := range p.Inference.Models {
		s.Models = append(s.Models, ModelSummary{
			m.Name, m.Model, m.Pool, m.MinReplicas, m.MaxReplicas, m.GPUs, m.GPUsChosen, m.Nodes, m.WeightsGiB, m.CacheTokens,
		})
	}
	for _, chart := range p.Workloads.Charts {
		s.Charts = append(s.Charts, strings.TrimSpace(chart.Name+" "+chart.Version))
	}
	return s
}
