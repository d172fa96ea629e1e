package config

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/manifests"
)

// Inference is the served models and their gateway.
type Inference struct {
	Models []Model `json:"models,omitzero"`
}

// Model is one served model.
type Model struct {
	Name     string `json:"name,omitzero" required:"true"`
	Model    string `json:"model,omitzero" required:"true"`
	Pool     string `json:"pool,omitzero"`
	Replicas *int   `json:"replicas,omitzero"`
	GPUs     *int   `json:"gpus,omitzero"`
}

// InferencePlan is what the InferenceGateway component creates.
type InferencePlan struct {
	Scope
	manifests.Set
	Grants []Grant
	// Held is what serving takes at most, by GPU pool. Kueue is not promised it as well.
	Held map[string]corev1.ResourceList
}

func planInference(_ *Stack, p *Plan, _ *report) {
	p.Inference = InferencePlan{Scope: p.Scope}
}
