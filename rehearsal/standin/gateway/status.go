package gateway

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	inferencev1 "sigs.k8s.io/gateway-api-inference-extension/api/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

// addressType says that a gateway's address has a port, which an IPAddress cannot.
const addressType gatewayv1.AddressType = "rehearsal.gkegpu.dev/HostPort"

type extensionStatus struct {
	Ancestors []gatewayv1.PolicyAncestorStatus `json:"ancestors"`
}

func writeGatewayStatus(ctx context.Context, kube client.Client, gateway *gatewayv1.Gateway, address string, problem *control.Problem) error {
	before := gateway.Status.DeepCopy()
	meta.SetStatusCondition(&gateway.Status.Conditions, control.Condition("Accepted", "Accepted", gateway.Generation, nil))
	meta.SetStatusCondition(&gateway.Status.Conditions, control.Condition("Programmed", "Programmed", gateway.Generation, problem))
	if address != "" {
		gateway.Status.Addresses = []gatewayv1.GatewayStatusAddress{{Type: ptr.To(addressType), Value: address}}
	}
	return updateStatus(ctx, kube, gateway, *before, gateway.Status)
}

func updateStatus[Status any](ctx context.Context, kube client.Client, object client.Object, before, after Status) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return client.IgnoreNotFound(kube.Status().Update(ctx, object))
}

// conditionsFrom returns the verdict's conditions, with the transition times of those that held before.
func (v verdict) conditionsFrom(before []metav1.Condition) []metav1.Condition {
	conditions := slices.Clone(before)
	for _, condition := range v.conditions {
		meta.SetStatusCondition(&conditions, condition)
	}
	return conditions
}

// at returns the i-th element, or an empty one.
func at[T any](list []T, i int) (element T) {
	if i < len(list) {
		return list[i]
	}
	return element
}

func (s *snapshot) writeStatuses(ctx context.Context, kube client.Client) error {
	return errors.Join(
		s.writeRoutes(ctx, kube), s.writePools(ctx, kube), s.writeExtensions(ctx, kube),
		writePolicies(ctx, kube, healthPolicies, s.healthPolicies, s),
		writePolicies(ctx, kube, backendPolicies, s.backendPolicies, s),
		writePolicies(ctx, kube, gatewayPolicies, s.gatewayPolicies, s),
	)
}

func (s *snapshot) writeRoutes(ctx context.Context, kube client.Client) (err error) {
	for _, route := range s.routes {
		before := route.Status.Parents
		route.Status.Parents = []gatewayv1.RouteParentStatus{}
		for i, v := range s.verdicts[route.UID] {
			route.Status.Parents = append(route.Status.Parents, gatewayv1.RouteParentStatus{
				ParentRef: v.gateway, ControllerName: controllerName, Conditions: v.conditionsFrom(at(before, i).Conditions),
			})
		}
		err = errors.Join(err, updateStatus(ctx, kube, &route, before, route.Status.Parents))
	}
	return err
}

func (s *snapshot) writePools(ctx context.Context, kube client.Client) (err error) {
	for _, pool := range s.pools {
		before := pool.Status.Parents
		pool.Status.Parents = nil
		for i, v := range s.verdicts[pool.UID] {
			pool.Status.Parents = append(pool.Status.Parents, inferencev1.ParentStatus{
				ParentRef: inferencev1.ParentReference{
					Group: ptr.To[inferencev1.Group](gatewayv1.GroupName), Kind: "Gateway",
					Namespace: inferencev1.Namespace(*v.gateway.Namespace), Name: inferencev1.ObjectName(v.gateway.Name),
				},
				Conditions: v.conditionsFrom(at(before, i).Conditions),
			})
		}
		err = errors.Join(err, updateStatus(ctx, kube, &pool, before, pool.Status.Parents))
	}
	return err
}

func (s *snapshot) writeExtensions(ctx context.Context, kube client.Client) (err error) {
	for _, extension := range s.extensions {
		before := extension.Status.Ancestors
		extension.Status.Ancestors = nil
		for i, v := range s.verdicts[extension.UID] {
			extension.Status.Ancestors = append(extension.Status.Ancestors, gatewayv1.PolicyAncestorStatus{
				AncestorRef: v.gateway, ControllerName: controllerName, Conditions: v.conditionsFrom(at(before, i).Conditions),
			})
		}
		if !equality.Semantic.DeepEqual(before, extension.Status.Ancestors) {
			err = errors.Join(err, routingExtensions.WriteStatus(ctx, kube, &extension))
		}
	}
	return err
}

func writePolicies[Settings any](
	ctx context.Context, kube client.Client, kind control.Kind[policySpec[Settings], control.Conditions], policies []policy[Settings], s *snapshot,
) (err error) {
	for _, p := range policies {
		var problem *control.Problem
		switch {
		case inForce(policies, p.Namespace, p.Spec.TargetRef).UID != p.UID:
			problem = invalid("Conflicted", "an older policy has the same target")
		case !s.attached[p.UID]:
			problem = invalid("TargetNotFound", "no gateway uses %s %s", p.Spec.TargetRef.Kind, p.Spec.TargetRef.Name)
		}
		if meta.SetStatusCondition(&p.Status.Conditions, control.Condition("Attached", "Attached", p.Generation, problem)) {
			err = errors.Join(err, kind.WriteStatus(ctx, kube, &p))
		}
	}
	return err
}
