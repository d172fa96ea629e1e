package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	inferencev1 "sigs.k8s.io/gateway-api-inference-extension/api/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

const (
	defaultTimeoutSec = 30
	// GKE checks an endpoint picker by gRPC on this port, unless a policy says otherwise.
	pickerHealthPort = 9003
	cleartextHTTP2   = "kubernetes.io/h2c"
)

// backend is one of the load balancer's backend services: the pods of a Service or an InferencePool.
type backend struct {
	namespace, name string
	selector        map[string]string
	ports           []intstr.IntOrString
	appProtocol     string
	health          healthCheck
	// timeout bounds a whole answer, however long it streams.
	timeout time.Duration

	picker   *backend
	failOpen bool
}

// withPolicies applies the policies that name the backend.
func (c *compiler) withPolicies(b *backend, group, kind string) (*backend, *control.Problem) {
	to := target{Group: group, Kind: kind, Name: b.name}
	health, settings := inForce(c.healthPolicies, b.namespace, to), inForce(c.backendPolicies, b.namespace, to)
	c.attached[health.UID], c.attached[settings.UID] = true, true
	b.health = health.Spec.Default.check(b.health)
	b.timeout = time.Duration(cmp.Or(settings.Spec.Default.TimeoutSec, defaultTimeoutSec)) * time.Second
	if name := settings.Spec.Default.SecurityPolicy; name != "" && !c.cloud.HasSecurityPolicy(name) {
		return nil, invalid("Invalid", "GCPBackendPolicy %s: there is no Cloud Armor policy %s in the region", settings.Name, name)
	}
	return b, nil
}

func (c *compiler) service(ctx context.Context, namespace, name string, port int32, health healthCheck) (*backend, *control.Problem) {
	service := &corev1.Service{}
	if err := c.reader.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, service); err != nil {
		return nil, invalid("BackendNotFound", "%v", err)
	}
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
	if i < 0 {
		return nil, invalid("BackendNotFound", "Service %s has no port %d", name, port)
	}
	return c.withPolicies(&backend{
		namespace: namespace, name: name, selector: service.Spec.Selector, health: health,
		ports:       []intstr.IntOrString{service.Spec.Ports[i].TargetPort},
		appProtocol: ptr.Deref(service.Spec.Ports[i].AppProtocol, ""),
	}, "", "Service")
}

func (c *compiler) pool(ctx context.Context, namespace, name string) (*backend, *control.Problem) {
	i := slices.IndexFunc(c.pools, func(p inferencev1.InferencePool) bool { return p.Namespace == namespace && p.Name == name })
	if i < 0 {
		return nil, invalid("BackendNotFound", "there is no InferencePool %s", name)
	}
	pool := &c.pools[i]
	b := &backend{namespace: namespace, name: name, selector: map[string]string{}, health: healthCheck{Protocol: "HTTP"}}
	for key, value := range pool.Spec.Selector.MatchLabels {
		b.selector[string(key)] = string(value)
	}
	for _, port := range pool.Spec.TargetPorts {
		b.ports = append(b.ports, intstr.FromInt32(int32(port.Number)))
	}
	unresolved := invalid("InvalidExtensionRef", "InferencePool %s names no endpoint picker", name)
	if ref := pool.Spec.EndpointPickerRef; ref != nil && ref.Port != nil {
		b.failOpen = ref.FailureMode == inferencev1.EndpointPickerFailOpen
		b.picker, unresolved = c.service(ctx, namespace, string(ref.Name), int32(ref.Port.Number), healthCheck{Protocol: "GRPC", Port: pickerHealthPort})
	}
	refused := c.needNetworkServices()
	c.judge(pool, c.self, outcome{"Accepted", refused}, outcome{"ResolvedRefs", unresolved})
	if problem := cmp.Or(refused, unresolved); problem != nil {
		return nil, problem
	}
	return c.withPolicies(b, inferencev1.GroupName, "InferencePool")
}
