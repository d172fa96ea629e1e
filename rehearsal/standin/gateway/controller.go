// Package gateway stands in for GKE's Gateway controller and for the load balancer that it programs.
// It acts only on objects in the cluster and on what exists in the cloud.
package gateway

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

const (
	controllerName = "networking.gke.io/gateway"
	finalizer      = "gateway.finalizer.networking.gke.io"
)

// Cloud is what the controller asks of the project.
type Cloud interface {
	// ProxyOnlyRange is the range of the active proxy-only subnet in the cluster's VPC and region.
	ProxyOnlyRange() (netip.Prefix, bool)
	// Address is the value of a reserved regional address, as 127.0.0.1:port.
	Address(name string) (string, bool)
	APIEnabled(service string) bool
	HasSecurityPolicy(name string) bool
	HasCertificate(name string) bool
}

// Controller keeps a load balancer for each Gateway of GKE's classes.
type Controller struct {
	client  client.Client
	direct  client.Reader
	network *kubelet.Network
	cloud   Cloud

	mu        sync.Mutex
	balancers map[types.NamespacedName]*balancer
}

// New returns a controller that does nothing before Start.
func New(mgr manager.Manager, network *kubelet.Network, cloud Cloud) *Controller {
	return &Controller{
		client: mgr.GetClient(), direct: mgr.GetAPIReader(), network: network, cloud: cloud,
		balancers: map[types.NamespacedName]*balancer{},
	}
}

// Start adds the controller to a manager, whose cluster must have the Gateway API and GKE's policies.
func (c *Controller) Start(mgr manager.Manager) error {
	return control.Loop(mgr, "gateway", c.sync, &gatewayv1.Gateway{}, &gatewayv1.HTTPRoute{}, &corev1.Service{},
		healthPolicies.Empty(), backendPolicies.Empty(), gatewayPolicies.Empty(), routingExtensions.Empty())
}

// ForwardingRule names the piece that keeps a reserved address in use.
func ForwardingRule(address string) string { return "gkegw1-rule-" + address }

// Pieces names the cloud resources behind the programmed gateways.
func (c *Controller) Pieces() (pieces []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, b := range c.balancers {
		pieces = append(pieces, "gkegw1-"+name.Namespace+"-"+name.Name)
		program := b.program.Load()
		if program.addressName != "" {
			pieces = append(pieces, ForwardingRule(program.addressName))
		}
		for _, backend := range program.backends() {
			pieces = append(pieces, "k8s1-"+backend.namespace+"-"+backend.name)
		}
	}
	slices.Sort(pieces)
	return slices.Compact(pieces)
}

func (c *Controller) sync(ctx context.Context) error {
	s, err := c.read(ctx)
	if err != nil {
		return err
	}
	var problems []error
	for i := range s.gateways {
		problems = append(problems, c.syncGateway(ctx, s, &s.gateways[i]))
	}
	return errors.Join(errors.Join(problems...), s.writeStatuses(ctx, c.client))
}

func (c *Controller) syncGateway(ctx context.Context, s *snapshot, gateway *gatewayv1.Gateway) error {
	name := client.ObjectKeyFromObject(gateway)
	if gateway.DeletionTimestamp != nil {
		c.dismantle(name)
		if controllerutil.RemoveFinalizer(gateway, finalizer) {
			return client.IgnoreNotFound(c.client.Update(ctx, gateway))
		}
		return nil
	}
	if controllerutil.AddFinalizer(gateway, finalizer) {
		if err := c.client.Update(ctx, gateway); err != nil {
			return err
		}
	}
	program, problem := s.compile(ctx, gateway)
	address := ""
	if problem == nil {
		var err error
		if address, err = c.serve(ctx, name, program); err != nil {
			problem = &control.Problem{Reason: "AddressNotUsable", Message: err.Error()}
		}
	}
	return writeGatewayStatus(ctx, c.client, gateway, address, problem)
}

// serve gives a gateway's load balancer its new program, and returns where it listens.
func (c *Controller) serve(ctx context.Context, name types.NamespacedName, program *program) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.balancers[name]; old != nil {
		if old.program.Load().address == program.address {
			old.program.Store(program)
			return old.address, nil
		}
		old.close()
		delete(c.balancers, name)
	}
	b, err := openBalancer(ctx, c.client, c.network, program)
	if err != nil {
		return "", err
	}
	c.balancers[name] = b
	return b.address, nil
}

func (c *Controller) dismantle(name types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if b := c.balancers[name]; b != nil {
		b.close()
		delete(c.balancers, name)
	}
}
