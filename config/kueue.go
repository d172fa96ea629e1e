package config

import "github.com/gkegpu/gkegpu/manifests/addons"

// Kueue queues jobs until their GPUs are free.
type Kueue struct {
	Controller
	Queues
	// QueuePods also queues plain pods, Deployments, StatefulSets and LeaderWorkerSets that name a queue.
	// Then no pod can start while Kueue is down. Unset, only jobs are queued.
	QueuePods bool `json:"queuePods,omitzero"`
	// Config replaces top-level keys of the controller's Configuration, such as waitForPodsReady or fairSharing.
	Config map[string]any `json:"config,omitzero"`
}

func (w *workloadsPlanner) addKueue(fallback size) {
	at, kueue := w.at.field("kueue"), w.Kueue
	if !valueOr(kueue.Enabled, true) {
		w.checkWithoutKueue(at)
		return
	}
	w.add(at)(addons.Kueue{
		Controller: kueue.Controller.plan(w, at, addons.KueueVersion, "0.15.0", fallback), QueuePods: kueue.QueuePods, Config: kueue.Config,
	}.Set())
	w.add(at)(kueue.Queues.set(at, w.plan))
}
