package serving

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gkegpu/gkegpu/manifests"
)

// What a server says of itself, for a later update to read.
const (
	poolLabel            = "gkegpu/serves-on"
	gpusAnnotation       = "gkegpu/gpus"
	autoscaledAnnotation = "gkegpu/autoscaled"
)

// Handover clears the way for a server that is about to be created or updated. Pulumi deletes what
// has left the stack only after all else is ready, and on a full pool that would be never.
type Handover struct {
	Server manifests.Ref
	model  Model
	// planned are all of the stack's servers.
	planned []manifests.Ref
}

// Handovers has one entry for each model.
func (s Site) Handovers() []Handover {
	var planned []manifests.Ref
	for _, m := range s.Models {
		planned = append(planned, s.ref(m.ServerKind(), m.ServerName()))
	}
	handovers := make([]Handover, len(s.Models))
	for i, m := range s.Models {
		handovers[i] = Handover{Server: planned[i], model: m, planned: planned}
	}
	return handovers
}

// Selector finds the servers that the stack has on the model's pool.
func (h Handover) Selector() string { return poolLabel + "=" + h.model.PoolID }

// Replicas is what one of those servers must be scaled to first, if anything.
func (h Handover) Replicas(running *manifests.Object) (int, bool) {
	count, _, _ := unstructured.NestedInt64(running.Object, "spec", "replicas")
	gpus, _ := strconv.Atoi(running.GetAnnotations()[gpusAnnotation])
	have, want := int(count), int(count)
	switch m := h.model; {
	case !slices.Contains(h.planned, running.Ref()):
		want = 0
	case running.Ref() != h.Server:
	case m.Autoscaling != nil:
		want = max(have, m.Autoscaling.MinReplicas) // an autoscaler leaves a count of 0 alone
	case gpus > m.GPUs() && m.Replicas > have:
		// A rollout stops no old replica until the added ones run, so those must fit beside the old, larger ones.
		want = min(have, m.SpareGPUs/(gpus-m.GPUs()))
	}
	return want, want != have
}

// EndsAutoscaling reports whether that server's autoscaler must go first, or it would undo the fixed count.
func (h Handover) EndsAutoscaling(running *manifests.Object) bool {
	return running.Ref() == h.Server && h.model.Autoscaling == nil && running.GetAnnotations()[autoscaledAnnotation] == "true"
}
