package config

import (
	"strings"

	"github.com/gkegpu/gkegpu/internal/machines"
)

// GPUDemand is what one pool takes, in totals over its zones and racks.
type GPUDemand struct {
	Pool        string `json:"pool"`
	MachineType string `json:"machineType"`
	Accelerator string `json:"accelerator"`
	Model       string `json:"model"`
	Capacity    string `json:"capacity"`
	MinNodes    int    `json:"minNodes"`
	MaxNodes    int    `json:"maxNodes"`
	// Racks are the sizes of the racks, for machines that come in racks.
	Racks []int `json:"racks,omitzero"`
	// GPUs are whole ones, at MaxNodes.
	GPUs int `json:"gpus"`
	// GPUDirect is the transport between nodes, or empty.
	GPUDirect string `json:"gpuDirect,omitzero"`
	// Quota is the regional Compute Engine quota that the GPUs count against. A reservation has
	// taken its quota already, so for a reserved pool it is empty.
	Quota string `json:"quota,omitzero"`
}

// GPUDemand lists the pools.
func (p *Plan) GPUDemand() []GPUDemand {
	var demands []GPUDemand
	for _, pool := range p.GPUPools {
		m := pool.Machine
		demand := GPUDemand{
			Pool: pool.Name, MachineType: m.Name, Accelerator: m.GPU.Type, Model: m.GPU.Model, Capacity: string(pool.Capacity),
			MinNodes: pool.MinNodes, MaxNodes: pool.MaxNodes, GPUs: pool.MaxNodes * m.GPUs, GPUDirect: string(pool.Fabric.Transport),
		}
		for _, group := range pool.Groups {
			if pool.inRacks() {
				demand.Racks = append(demand.Racks, group.MaxNodes)
			}
		}
		if quotas := pool.quotas(); len(quotas) > 0 {
			demand.Quota = quotas[0].String()
		}
		demands = append(demands, demand)
	}
	return demands
}

// GPUQuota is one of Compute Engine's regional quotas.
type GPUQuota struct {
	Metric string
	// Family is the gpu_family dimension, for the metric that has one.
	Family string
}

func (q GPUQuota) String() string {
	if q.Family == "" {
		return q.Metric
	}
	return q.Metric + " (" + q.Family + ")"
}

// ID is the quota's name in the Cloud Quotas API.
func (q GPUQuota) ID() string { return strings.ReplaceAll(q.Metric, "_", "-") + "-per-project-region" }

// quotas are those of which any one will do, the one to request first. Machines that Google can
// take back use the standard quota where a project has no preemptible one.
func (g GPUPoolPlan) quotas() []GPUQuota {
	gpu := g.Machine.GPU
	standard := GPUQuota{Metric: gpu.Quota + "_GPUS"}
	if gpu.FamilyQuota {
		standard = GPUQuota{Metric: "GPUS_PER_GPU_FAMILY", Family: gpu.Quota}
	}
	switch g.Capacity {
	case machines.Reservation:
		return nil
	case machines.OnDemand:
		return []GPUQuota{standard}
	default:
		return []GPUQuota{{Metric: "PREEMPTIBLE_" + gpu.Quota + "_GPUS"}, standard}
	}
}
