package gke

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// assignServiceAddresses gives each Service of type LoadBalancer an address. Nothing listens there.
func assignServiceAddresses(ctx context.Context, kube client.Client) error {
	var services corev1.ServiceList
	if err := kube.List(ctx, &services); err != nil {
		return err
	}
	for _, service := range services.Items {
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
			service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "127.0.0.1"}}
			if err := kube.Status().Update(ctx, &service); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}
