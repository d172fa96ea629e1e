package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

// regional holds GKE's classes. The regional ones run in the proxy-only subnet, and only they can serve an InferencePool.
var regional = map[gatewayv1.ObjectName]bool{
	"gke-l7-rilb":                      true,
	"gke-l7-regional-external-managed": true,
	"gke-l7-global-external-managed":   false,
}

// program is the configuration of one load balancer.
type program struct {
	// address is the reserved one, if any, and addressName its name in the cloud.
	address, addressName string
	// proxies holds the ranges from which requests reach pods.
	proxies    []netip.Prefix
	listeners  []*listener
	extensions []extension
}

type listener struct {
	gatewayv1.Listener
	// certificate is nil for one that is kept in the cloud, whose key only Google has.
	certificate *tls.Certificate
	rules       []rule
}

// extension is a server that sees each request before it is routed.
type extension struct {
	extensionSettings
	backend *backend
}

func (p *program) backends() (all []*backend) {
	for _, l := range p.listeners {
		for _, r := range l.rules {
			for _, b := range r.backends {
				if all = append(all, b.backend); b.picker != nil {
					all = append(all, b.picker)
				}
			}
		}
	}
	for _, e := range p.extensions {
		all = append(all, e.backend)
	}
	return all
}

func invalid(reason, format string, args ...any) *control.Problem {
	return &control.Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// compiler turns one gateway, and what is attached to it, into a program.
type compiler struct {
	*snapshot
	gateway *gatewayv1.Gateway
	self    gatewayv1.ParentReference
	program *program
	// problem is why the gateway cannot be programmed.
	problem *control.Problem
}

func (s *snapshot) compile(ctx context.Context, gateway *gatewayv1.Gateway) (*program, *control.Problem) {
	c := &compiler{snapshot: s, gateway: gateway, program: &program{}, self: gatewayv1.ParentReference{
		Namespace: new(gatewayv1.Namespace(gateway.Namespace)), Name: gatewayv1.ObjectName(gateway.Name),
	}}
	c.problem = cmp.Or(c.placeProxies(), c.reserveAddress())
	for _, spec := range gateway.Spec.Listeners {
		l := &listener{Listener: spec}
		c.program.listeners, c.problem = append(c.program.listeners, l), cmp.Or(c.problem, c.secure(ctx, l))
	}
	s.attached[inForce(s.gatewayPolicies, gateway.Namespace, c.target()).UID] = true
	c.attachExtensions(ctx)
	for i := range s.routes {
		c.attachRoute(ctx, &s.routes[i])
	}
	for _, l := range c.program.listeners {
		slices.SortStableFunc(l.rules, byPrecedence)
	}
	return c.program, c.problem
}

func (c *compiler) target() target {
	return target{Group: gatewayv1.GroupName, Kind: "Gateway", Name: c.gateway.Name}
}

func (c *compiler) placeProxies() *control.Problem {
	if !regional[c.gateway.Spec.GatewayClassName] {
		c.program.proxies = probers
		return nil
	}
	proxies, found := c.cloud.ProxyOnlyRange()
	if !found {
		return invalid("Invalid", "an active proxy-only subnetwork is required in the same region and VPC")
	}
	c.program.proxies = []netip.Prefix{proxies}
	return nil
}

func (c *compiler) reserveAddress() *control.Problem {
	for _, address := range c.gateway.Spec.Addresses {
		if ptr.Deref(address.Type, "") != gatewayv1.NamedAddressType {
			return invalid("UnsupportedAddress", "address %s is not of type NamedAddress", address.Value)
		}
		var found bool
		if c.program.address, found = c.cloud.Address(address.Value); !found {
			return invalid("AddressNotUsable", "there is no reserved address %s in the region", address.Value)
		}
		c.program.addressName = address.Value
	}
	return nil
}

// secure finds the certificate of an HTTPS listener.
func (c *compiler) secure(ctx context.Context, l *listener) *control.Problem {
	if l.Protocol == gatewayv1.HTTPProtocolType {
		return nil
	}
	if l.Protocol != gatewayv1.HTTPSProtocolType || l.TLS == nil {
		return invalid("Invalid", "listener %s must be HTTP, or HTTPS with a certificate", l.Name)
	}
	if len(l.TLS.CertificateRefs) == 0 {
		names := cmp.Or(l.TLS.Options["networking.gke.io/cert-manager-certs"], l.TLS.Options["networking.gke.io/pre-shared-certs"])
		for name := range strings.SplitSeq(string(names), ",") {
			if !c.cloud.HasCertificate(strings.TrimSpace(name)) {
				return invalid("Invalid", "listener %s: there is no certificate %q in the region", l.Name, name)
			}
		}
		return nil
	}
	secret := &corev1.Secret{}
	if err := c.reader.Get(ctx, types.NamespacedName{Namespace: c.gateway.Namespace, Name: string(l.TLS.CertificateRefs[0].Name)}, secret); err != nil {
		return invalid("Invalid", "listener %s: %v", l.Name, err)
	}
	certificate, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return invalid("Invalid", "listener %s: Secret %s: %v", l.Name, secret.Name, err)
	}
	l.certificate = &certificate
	return nil
}

// attachExtensions wires the first chain of each routing extension. The stand-in evaluates no match condition.
func (c *compiler) attachExtensions(ctx context.Context) {
	for _, object := range c.extensions {
		if object.Namespace != c.gateway.Namespace || !slices.Contains(object.Spec.TargetRefs, c.target()) {
			continue
		}
		var wired []extension
		problem := c.needNetworkServices()
		for _, settings := range at(object.Spec.ExtensionChains, 0).Extensions {
			b, unresolved := c.service(ctx, object.Namespace, settings.BackendRef.Name, settings.BackendRef.Port, healthCheck{Protocol: "HTTP2"})
			wired, problem = append(wired, extension{settings, b}), cmp.Or(problem, unresolved, checkExtension(settings, b))
		}
		if problem == nil {
			c.program.extensions = append(c.program.extensions, wired...)
		}
		c.judge(&object, c.self, outcome{"Accepted", problem}, outcome{"ResolvedRefs", problem}, outcome{"Programmed", cmp.Or(problem, c.problem)})
	}
}

func checkExtension(settings extensionSettings, b *backend) *control.Problem {
	switch {
	case settings.Authority == "":
		return invalid("Invalid", "extension %s needs an authority", settings.Name)
	case b != nil && b.appProtocol != "HTTP2" && b.appProtocol != cleartextHTTP2:
		return invalid("Invalid", "the port of Service %s needs appProtocol HTTP2", b.name)
	case slices.Contains(settings.SupportedEvents, "RequestBody") && settings.RequestBodySendMode != "FullDuplexStreamed":
		return invalid("Invalid", "extension %s gets bodies only with requestBodySendMode FullDuplexStreamed", settings.Name)
	}
	return nil
}

func (c *compiler) needNetworkServices() *control.Problem {
	const api = "networkservices.googleapis.com"
	if !c.cloud.APIEnabled(api) {
		return invalid("Invalid", "%s is not enabled in the project", api)
	}
	return nil
}
