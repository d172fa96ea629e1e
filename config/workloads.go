package config

import "github.com/gkegpu/gkegpu/manifests"

// Workloads is the software in the cluster.
type Workloads struct {
	// Kueue queues jobs until their GPUs are free. Unset, it is on, with queues sized from the pools.
	Kueue Kueue `json:"kueue,omitzero"`
	// JobSet runs jobs that span nodes. Unset, it is on.
	JobSet Controller `json:"jobset,omitzero"`
	// LeaderWorkerSet runs servers that span nodes. Unset, it is on if a model needs it.
	LeaderWorkerSet Controller `json:"leaderWorkerSet,omitzero"`
	// NodeSoftware overrides what runs on GPU nodes. Unset, each pool gets what its machine needs.
	NodeSoftware NodeSoftware `json:"nodeSoftware,omitzero"`
}

// WorkloadsPlan is what the WorkloadComponents component creates.
type WorkloadsPlan struct {
	Scope
	manifests.Set
	Grants []Grant
}

// workloadsPlanner gathers the objects and charts of one stack.
type workloadsPlanner struct {
	Workloads
	stack *Stack
	plan  *Plan
	at    key
}

func planWorkloads(s *Stack, p *Plan, r *report) {
	p.Workloads = WorkloadsPlan{Scope: p.Scope}
	w := &workloadsPlanner{Workloads: s.Workloads, stack: s, plan: p, at: r.key("gkegpu:workloads")}
	w.addKueue(controllerSize(p))
	w.addJobSet(controllerSize(p))
	w.addLeaderWorkerSet()
	w.addNodeSoftware()
	w.add(r.key(clusterKey))(clusterSet(s, p))
}

// add takes a rendered set of ours into the plan. An error in rendering is reported at the key.
func (w *workloadsPlanner) add(at key) func(manifests.Set, error) {
	return func(set manifests.Set, err error) {
		if err != nil {
			at.fail(nil, err.Error(), "correct the settings under this key")
			return
		}
		for i, chart := range set.Charts {
			set.Charts[i] = w.stack.locate(chart)
		}
		w.plan.Workloads.Add(set)
	}
}

// nodeTaints are the taints that the software needs on every node.
func (Workloads) nodeTaints() []Taint { return nil }
