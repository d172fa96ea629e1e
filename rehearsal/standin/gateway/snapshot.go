package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	inferencev1 "sigs.k8s.io/gateway-api-inference-extension/api/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

// snapshot is what one pass of the controller reads, and what it finds out about each object.
type snapshot struct {
	reader client.Reader
	cloud  Cloud

	gateways        []gatewayv1.Gateway
	routes          []gatewayv1.HTTPRoute
	pools           []inferencev1.InferencePool
	healthPolicies  []policy[healthSettings]
	backendPolicies []policy[backendSettings]
	gatewayPolicies []policy[struct{}]
	extensions      []control.Object[extensionSpec, extensionStatus]

	// verdicts holds, for each route, pool and extension, its conditions under each gateway that uses it.
	verdicts map[types.UID][]verdict
	// attached holds the policies that are in force.
	attached map[types.UID]bool
}

type verdict struct {
	gateway    gatewayv1.ParentReference
	conditions []metav1.Condition
}

func (c *Controller) read(ctx context.Context) (*snapshot, error) {
	s := &snapshot{reader: c.client, cloud: c.cloud, verdicts: map[types.UID][]verdict{}, attached: map[types.UID]bool{}}
	var (
		gateways gatewayv1.GatewayList
		routes   gatewayv1.HTTPRouteList
		pools    inferencev1.InferencePoolList
		errs     [7]error
	)
	errs[0], errs[1] = c.client.List(ctx, &gateways), c.client.List(ctx, &routes)
	s.healthPolicies, errs[2] = healthPolicies.List(ctx, c.client)
	s.backendPolicies, errs[3] = backendPolicies.List(ctx, c.client)
	s.gatewayPolicies, errs[4] = gatewayPolicies.List(ctx, c.client)
	s.extensions, errs[5] = routingExtensions.List(ctx, c.client)
	if len(routes.Items) > 0 {
		// On older versions of GKE the user brings this kind, so it may come and go, and cannot be watched.
		if err := c.direct.List(ctx, &pools); !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			errs[6] = err
		}
	}
	s.gateways = slices.DeleteFunc(gateways.Items, func(g gatewayv1.Gateway) bool {
		_, ours := regional[g.Spec.GatewayClassName]
		return !ours
	})
	s.routes, s.pools = routes.Items, pools.Items
	// Where rules tie, the older route wins.
	slices.SortFunc(s.routes, func(a, b gatewayv1.HTTPRoute) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name))
	})
	return s, errors.Join(errs[:]...)
}

// judge records an object's conditions under a gateway, once.
func (s *snapshot) judge(object metav1.Object, gateway gatewayv1.ParentReference, outcomes ...outcome) {
	if slices.ContainsFunc(s.verdicts[object.GetUID()], func(v verdict) bool { return v.gateway == gateway }) {
		return
	}
	v := verdict{gateway: gateway}
	for _, o := range outcomes {
		v.conditions = append(v.conditions, control.Condition(o.condition, o.condition, object.GetGeneration(), o.problem))
	}
	s.verdicts[object.GetUID()] = append(s.verdicts[object.GetUID()], v)
}

// outcome is a condition, which holds unless there is a problem.
type outcome struct {
	condition string
	problem   *control.Problem
}
