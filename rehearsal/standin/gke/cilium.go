package gke

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

const ciliumTaint = "node.cilium.io/agent-not-ready"

// liftCiliumTaints stands in for Cilium's operator, which opens a node to pods once its agent runs there.
func liftCiliumTaints(ctx context.Context, kube client.Client) error {
	agents, err := podsRunning(ctx, kube, "cilium")
	if err != nil {
		return err
	}
	for _, agent := range agents {
		node := &corev1.Node{}
		if err := kube.Get(ctx, types.NamespacedName{Name: agent.Spec.NodeName}, node); client.IgnoreNotFound(err) != nil {
			return err
		}
		if i := slices.IndexFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == ciliumTaint }); i >= 0 {
			node.Spec.Taints = slices.Delete(node.Spec.Taints, i, i+1)
			if err := kube.Update(ctx, node); err != nil {
				return err
			}
		}
	}
	return nil
}

// podsRunning returns the ready pods whose first container has the image. They are the cache's own: do not change them.
func podsRunning(ctx context.Context, cache client.Reader, image string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := cache.List(ctx, &pods, client.UnsafeDisableDeepCopy)
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return !control.Serving(&pod) || control.ImageName(pod.Spec.Containers[0].Image) != image
	}), err
}
