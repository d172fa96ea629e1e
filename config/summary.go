package config

// Summary is what a stack will hold.
type Summary struct {
	Cluster string `json:"cluster"`
}

// Summary gathers the figures that check prints.
func (p *Plan) Summary() Summary {
	return Summary{Cluster: p.ClusterName}
}
