package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
)

func TestWhatARunningServerIsScaledToBeforeAnUpdate(t *testing.T) {
	const untouched = -1
	for _, c := range []struct {
		name, before, after string
		want                int
	}{
		{"renamed", chatModel + ", replicas: 8", "name: coder, model: Qwen/Qwen3-8B, replicas: 8", 0},
		{"changed in place", chatModel + ", replicas: 8", chatModel + ", replicas: 8, maxContext: 4096", untouched},
		{"larger replicas", chatModel + ", replicas: 8", chatModel + ", replicas: 4, gpus: 2", untouched},
		{"smaller replicas fill the pool", chatModel + ", replicas: 4, gpus: 2", chatModel + ", replicas: 8", 0},
		{"smaller replicas leave two GPUs", chatModel + ", replicas: 4, gpus: 2", chatModel + ", replicas: 6", 2},
		{"smaller replicas leave enough", chatModel + ", replicas: 2, gpus: 2", chatModel + ", replicas: 4", untouched},
		{"autoscaled from a count", chatModel + ", replicas: 3", chatModel + ", minReplicas: 2", untouched},
		{"autoscaled from none", chatModel + ", replicas: 0", chatModel + ", minReplicas: 2", 2},
	} {
		running := servingObject(t, planFrom(t, servingOn(eightH100s, 1, c.before)), "Deployment", "vllm-chat")
		handover := planFrom(t, servingOn(eightH100s, 1, c.after)).Inference.Handovers[0]
		selector, err := labels.Parse(handover.Selector())
		require.NoError(t, err)
		require.True(t, selector.Matches(labels.Set(running.GetLabels())), c.name)

		replicas, changed := handover.Replicas(&running)
		if !changed {
			replicas = untouched
		}
		assert.Equal(t, c.want, replicas, c.name)
		assert.False(t, handover.EndsAutoscaling(&running), c.name)
	}
}

func TestAHandoverLeavesOtherModelsAndOtherStacksAlone(t *testing.T) {
	settings := servingOn(eightH100s, 1, chatModel, secondModel+", minReplicas: 2")
	plan := planFrom(t, settings)
	chat, other := plan.Inference.Handovers[1], servingObject(t, plan, "Deployment", "vllm-answers")
	_, changed := chat.Replicas(&other)
	assert.False(t, changed)
	assert.False(t, chat.EndsAutoscaling(&other))
	assert.True(t, planFrom(t, servingOn(eightH100s, 1, secondModel)).Inference.Handovers[0].EndsAutoscaling(&other))

	stack := stackFrom(t, settings)
	stack.Name = "prod"
	prod, err := stack.Resolve()
	require.NoError(t, err)
	assert.NotEqual(t, chat.Selector(), prod.Inference.Handovers[1].Selector())
}
