package live

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AwaitOldPods returns once an upgraded release's Deployments have only their new pods. Helm returns
// sooner, and an old pod may answer one call to a webhook and drop the next.
func (c *Cluster) AwaitOldPods(ctx context.Context, release Release) error {
	return c.until(ctx, "the old pods of release "+release.Name+" to go", func() error {
		var deployments appsv1.DeploymentList
		if err := c.list(ctx, "/apis/apps/v1/namespaces/"+release.Namespace+"/deployments", "", &deployments); err != nil {
			return err
		}
		for _, deployment := range deployments.Items {
			if deployment.Annotations[releaseAnnotation] != release.Name {
				continue
			}
			var pods metav1.PartialObjectMetadataList
			if err := c.list(ctx, "/api/v1/namespaces/"+release.Namespace+"/pods", metav1.FormatLabelSelector(deployment.Spec.Selector), &pods); err != nil {
				return err
			}
			leaving := slices.ContainsFunc(pods.Items, func(pod metav1.PartialObjectMetadata) bool { return pod.DeletionTimestamp != nil })
			if status := deployment.Status; leaving || status.Replicas > status.UpdatedReplicas || status.ObservedGeneration < deployment.Generation {
				return notYetError{fmt.Errorf("%s is still rolling out", deployment.Name)}
			}
		}
		return nil
	})
}
