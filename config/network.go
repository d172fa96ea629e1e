package config

// Network is the VPC.
type Network struct {
	NodeRange    string `json:"nodeRange,omitzero"`
	PodRange     string `json:"podRange,omitzero"`
	ServiceRange string `json:"serviceRange,omitzero"`
}

// NetworkPlan is what the Network component creates.
type NetworkPlan struct {
	Scope
}

func planNetwork(_ *Stack, p *Plan, _ *report) {
	p.Network = NetworkPlan{Scope: p.Scope}
}
