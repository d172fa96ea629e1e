package config

// Cluster is the GKE cluster and its CPU pools.
type Cluster struct {
	Name               string   `json:"name,omitzero"`
	AuthorizedNetworks []string `json:"authorizedNetworks,omitzero"`
	DeletionProtection *bool    `json:"deletionProtection,omitzero"`
	FreezeUntil        string   `json:"freezeUntil,omitzero"`
}

// ClusterPlan is what the GKECluster component creates.
type ClusterPlan struct {
	Scope
	Protected bool
}

func planCluster(s *Stack, p *Plan, _ *report) {
	p.Cluster = ClusterPlan{Scope: p.Scope, Protected: valueOr(s.Cluster.DeletionProtection, true)}
}
