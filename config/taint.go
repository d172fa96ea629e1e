package config

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Taint keeps pods that do not tolerate it off a pool's nodes.
type Taint struct {
	// Key is the taint's key.
	Key string `json:"key,omitzero" required:"true"`
	// Value is the taint's value.
	Value string `json:"value,omitzero"`
	// Effect is NoSchedule when unset.
	Effect string `json:"effect,omitzero" enum:"NoSchedule,PreferNoSchedule,NoExecute"`
}

func (t Taint) withEffect() Taint {
	t.Effect = cmp.Or(t.Effect, string(corev1.TaintEffectNoSchedule))
	return t
}

func (t Taint) onNode() corev1.Taint {
	return corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.withEffect().Effect)}
}

// mergeTaints adds the user's taints to those that a pool has anyway. GKE refuses a pool that
// holds a key and effect twice.
func mergeTaints(at key, builtIn, written []Taint) []Taint {
	var merged []Taint
	for _, taint := range builtIn {
		merged = append(merged, taint.withEffect())
	}
	for i, taint := range written {
		at, taint := at.index(i), taint.withEffect()
		if taint.Key != "" {
			checkLabelKey(at.field("key"), taint.Key)
		}
		checkLabelValue(at.field("value"), taint.Value)

		twin := slices.IndexFunc(merged, func(t Taint) bool { return t.Key == taint.Key && t.Effect == taint.Effect })
		switch {
		case twin < 0:
			merged = append(merged, taint)
		case merged[twin].Value == taint.Value:
		case twin < len(builtIn):
			at.field("value").warn(taint.Value,
				fmt.Sprintf("the pool has the taint %s anyway, and keeps its value %q", taint.Key, merged[twin].Value), "remove this taint")
		default:
			at.field("key").fail(taint.Key, "an earlier taint has the same key and effect", "remove one of the two")
		}
	}
	return merged
}
