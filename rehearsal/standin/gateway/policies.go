package gateway

import (
	"cmp"
	"slices"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

const policyGroup = "networking.gke.io"

var (
	healthPolicies    = control.Kind[policySpec[healthSettings], control.Conditions]{Group: policyGroup, Version: "v1", Kind: "HealthCheckPolicy"}
	backendPolicies   = control.Kind[policySpec[backendSettings], control.Conditions]{Group: policyGroup, Version: "v1", Kind: "GCPBackendPolicy"}
	gatewayPolicies   = control.Kind[policySpec[struct{}], control.Conditions]{Group: policyGroup, Version: "v1", Kind: "GCPGatewayPolicy"}
	routingExtensions = control.Kind[extensionSpec, extensionStatus]{Group: policyGroup, Version: "v1", Kind: "GCPRoutingExtension"}
)

// target is an object in the namespace of the policy that names it.
type target struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

type policySpec[Settings any] struct {
	TargetRef target   `json:"targetRef"`
	Default   Settings `json:"default"`
}

type policy[Settings any] = control.Object[policySpec[Settings], control.Conditions]

// inForce returns the policy that applies to a target, which is the oldest that names it, or an empty one.
func inForce[Settings any](policies []policy[Settings], namespace string, to target) policy[Settings] {
	rivals := slices.DeleteFunc(slices.Clone(policies), func(p policy[Settings]) bool { return p.Namespace != namespace || p.Spec.TargetRef != to })
	if len(rivals) == 0 {
		return policy[Settings]{}
	}
	return slices.MinFunc(rivals, func(a, b policy[Settings]) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}

type backendSettings struct {
	TimeoutSec     int    `json:"timeoutSec"`
	SecurityPolicy string `json:"securityPolicy"`
}

type healthSettings struct {
	Config struct {
		Type  string      `json:"type"`
		HTTP  healthCheck `json:"httpHealthCheck"`
		HTTPS healthCheck `json:"httpsHealthCheck"`
		HTTP2 healthCheck `json:"http2HealthCheck"`
		GRPC  healthCheck `json:"grpcHealthCheck"`
		TCP   healthCheck `json:"tcpHealthCheck"`
	} `json:"config"`
}

// healthCheck is how Google's probers test an endpoint. Without a port they use the serving one.
type healthCheck struct {
	Protocol string `json:"-"`
	Port     int32  `json:"port"`
	Path     string `json:"requestPath"`
	Service  string `json:"grpcServiceName"`
}

// check returns the configured check, or fallback.
func (s healthSettings) check(fallback healthCheck) healthCheck {
	c := s.Config
	check, configured := map[string]healthCheck{"HTTP": c.HTTP, "HTTPS": c.HTTPS, "HTTP2": c.HTTP2, "GRPC": c.GRPC, "TCP": c.TCP}[c.Type]
	if !configured {
		return fallback
	}
	check.Protocol = c.Type
	return check
}

type extensionSpec struct {
	TargetRefs      []target `json:"targetRefs"`
	ExtensionChains []struct {
		Extensions []extensionSettings `json:"extensions"`
	} `json:"extensionChains"`
}

type extensionSettings struct {
	Name                string   `json:"name"`
	Authority           string   `json:"authority"`
	FailOpen            bool     `json:"failOpen"`
	SupportedEvents     []string `json:"supportedEvents"`
	RequestBodySendMode string   `json:"requestBodySendMode"`
	BackendRef          struct {
		Name string `json:"name"`
		Port int32  `json:"port"`
	} `json:"backendRef"`
}
