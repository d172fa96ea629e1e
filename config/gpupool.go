package config

// GPUPool is a set of identical GPU machines.
type GPUPool struct {
	Name        string   `json:"name,omitzero" required:"true"`
	MachineType string   `json:"machineType,omitzero" required:"true"`
	Zones       []string `json:"zones,omitzero" required:"true"`
	Nodes       *int     `json:"nodes,omitzero"`
	Capacity    string   `json:"capacity,omitzero" enum:"onDemand,spot,reservation,flexStart,queued"`
	Taints      []Taint  `json:"taints,omitzero"`
}

// GPUPoolPlan is what one GPUPool component creates.
type GPUPoolPlan struct {
	Scope
	Name      string
	Protected bool
	// Groups are the GKE node pools: one, or one for each rack.
	Groups []NodeGroup
}

func planGPUPools(s *Stack, p *Plan, _ *report) {
	for _, pool := range s.GPUPools {
		p.GPUPools = append(p.GPUPools, GPUPoolPlan{Scope: p.Scope, Name: pool.Name})
	}
}
