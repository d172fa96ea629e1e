package gateway

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	inferencev1 "sigs.k8s.io/gateway-api-inference-extension/api/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
	"github.com/gkegpu/gkegpu/rehearsal/standin/netpolicy"
)

func (c *compiler) attachRoute(ctx context.Context, route *gatewayv1.HTTPRoute) {
	for _, parent := range route.Spec.ParentRefs {
		if parent.Name != c.self.Name || ptr.Deref(parent.Namespace, gatewayv1.Namespace(route.Namespace)) != *c.self.Namespace {
			continue
		}
		rules, unresolved := c.rules(ctx, route)
		refused := invalid("NotAllowedByListeners", "no listener of Gateway %s takes this route", c.gateway.Name)
		if slices.ContainsFunc(route.Spec.Rules, func(r gatewayv1.HTTPRouteRule) bool { return r.Timeouts != nil }) {
			refused = invalid("UnsupportedValue", "GKE does not support timeouts in a route")
		} else {
			for _, l := range c.program.listeners {
				if ptr.Deref(parent.SectionName, l.Name) == l.Name && ptr.Deref(parent.Port, l.Port) == l.Port && c.allows(ctx, l, route) {
					l.rules, refused = append(l.rules, rules...), nil
				}
			}
		}
		c.judge(route, parent, outcome{"Accepted", refused}, outcome{"ResolvedRefs", unresolved}, outcome{"Reconciled", cmp.Or(refused, unresolved, c.problem)})
	}
}

func (c *compiler) allows(ctx context.Context, l *listener, route *gatewayv1.HTTPRoute) bool {
	namespaces := l.AllowedRoutes.Namespaces
	switch *namespaces.From {
	case gatewayv1.NamespacesFromAll:
		return true
	case gatewayv1.NamespacesFromSelector:
		namespace := &corev1.Namespace{}
		return c.reader.Get(ctx, types.NamespacedName{Name: route.Namespace}, namespace) == nil && netpolicy.Selects(namespaces.Selector, namespace.Labels)
	default:
		return route.Namespace == c.gateway.Namespace
	}
}

// rules returns one rule for each match of the route. One whose backend is missing still matches, and fails.
func (c *compiler) rules(ctx context.Context, route *gatewayv1.HTTPRoute) (rules []rule, problem *control.Problem) {
	for _, spec := range route.Spec.Rules {
		var backends []weighted
		for _, ref := range spec.BackendRefs {
			b, unresolved := c.backend(ctx, route.Namespace, ref.BackendObjectReference)
			if problem = cmp.Or(problem, unresolved); unresolved == nil {
				backends = append(backends, weighted{b, ptr.Deref(ref.Weight, 1)})
			}
		}
		for _, match := range spec.Matches {
			rules = append(rules, rule{hostnames: route.Spec.Hostnames, match: match, filters: spec.Filters, backends: backends})
		}
	}
	return rules, problem
}

func (c *compiler) backend(ctx context.Context, namespace string, ref gatewayv1.BackendObjectReference) (*backend, *control.Problem) {
	switch group, kind := string(*ref.Group), string(*ref.Kind); {
	case ref.Namespace != nil && string(*ref.Namespace) != namespace:
		return nil, invalid("RefNotPermitted", "the stand-in follows no reference into another namespace")
	case group == "" && kind == "Service":
		return c.service(ctx, namespace, string(ref.Name), ptr.Deref(ref.Port, 0), healthCheck{Protocol: "HTTP"})
	case group == inferencev1.GroupName && kind == "InferencePool" && regional[c.gateway.Spec.GatewayClassName]:
		return c.pool(ctx, namespace, string(ref.Name))
	default:
		return nil, invalid("InvalidKind", "class %s cannot route to %s.%s", c.gateway.Spec.GatewayClassName, kind, group)
	}
}
