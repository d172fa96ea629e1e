package live

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/manifests/serving"
)

// HandOver carries out a handover on the servers that are running.
func (c *Cluster) HandOver(ctx context.Context, handover serving.Handover) error {
	for _, kind := range []schema.GroupVersionResource{
		{Group: "apps", Version: "v1", Resource: "deployments"},
		{Group: "leaderworkerset.x-k8s.io", Version: "v1", Resource: "leaderworkersets"},
	} {
		servers, err := c.dynamic.Resource(kind).List(ctx, metav1.ListOptions{LabelSelector: handover.Selector()})
		if apierrors.IsNotFound(err) {
			continue // the cluster lacks the kind
		} else if err != nil {
			return fmt.Errorf("listing the running models: %w", err)
		}
		for _, item := range servers.Items {
			server := &manifests.Object{Unstructured: item}
			if err := c.handOver(ctx, handover, kind, server); err != nil && !apierrors.IsNotFound(err) {
				return fmt.Errorf("scaling %s: %w", server.Title(), err)
			}
		}
	}
	return nil
}

func (c *Cluster) handOver(ctx context.Context, handover serving.Handover, kind schema.GroupVersionResource, server *manifests.Object) error {
	if handover.EndsAutoscaling(server) {
		autoscalers := schema.GroupVersionResource{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"}
		err := c.dynamic.Resource(autoscalers).Namespace(server.GetNamespace()).Delete(ctx, server.GetName(), metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	replicas, changed := handover.Replicas(server)
	if !changed {
		return nil
	}
	c.status(fmt.Sprintf("scaling %s to %d first", server.Title(), replicas))
	_, err := c.dynamic.Resource(kind).Namespace(server.GetNamespace()).Patch(ctx, server.GetName(), types.MergePatchType,
		fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas), metav1.PatchOptions{FieldManager: fieldManager})
	return err
}
