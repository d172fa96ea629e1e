package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
	"github.com/gkegpu/gkegpu/rehearsal/standin/netpolicy"
)

// probers holds the ranges from which Google checks the health of endpoints.
var probers = []netip.Prefix{netip.MustParsePrefix("35.191.0.0/16"), netip.MustParsePrefix("130.211.0.0/22")}

// healthy returns the addresses of the backend's ready pods that pass its health check and that the
// proxies may reach. It checks afresh for each request, so that a proof never waits for a prober.
func (e *exchange) healthy(b *backend) (addresses []string, err error) {
	ctx, network := e.Context(), e.balancer.network
	pods, err := network.ReadyPods(ctx, b.namespace, b.selector)
	if err != nil {
		return nil, err
	}
	var policies networkingv1.NetworkPolicyList
	if err := e.balancer.reader.List(ctx, &policies); err != nil {
		return nil, err
	}
	why := fmt.Errorf("no ready pod has the labels %v", b.selector)
	for i := range pods {
		for _, port := range b.ports {
			serving := kubelet.Backend{Pod: &pods[i], Port: kubelet.ContainerPort(&pods[i], port)}
			checked := kubelet.Backend{Pod: &pods[i], Port: cmp.Or(b.health.Port, serving.Port)}
			err := cmp.Or(admitted(policies.Items, probers, checked), admitted(policies.Items, e.program.proxies, serving))
			if err == nil {
				err = b.health.run(ctx, network, checked.Address())
			}
			if err == nil {
				addresses = append(addresses, serving.Address())
			} else {
				why = fmt.Errorf("pod %s: %w", pods[i].Name, err)
			}
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("no healthy upstream in %s: %w", b.name, why)
	}
	return addresses, nil
}

func admitted(policies []networkingv1.NetworkPolicy, ranges []netip.Prefix, to kubelet.Backend) error {
	for _, from := range ranges {
		if !netpolicy.Admits(policies, netpolicy.Source{Range: from}, to) {
			return fmt.Errorf("no NetworkPolicy admits %s to port %d", from, to.Port)
		}
	}
	return nil
}

func (h healthCheck) run(ctx context.Context, network *kubelet.Network, address string) (err error) {
	switch path := cmp.Or(h.Path, "/"); h.Protocol {
	case "HTTP":
		err = network.CheckHTTP(ctx, "http", address, path)
	case "GRPC":
		err = network.CheckGRPC(ctx, address, h.Service)
	case "TCP":
		err = network.CheckTCP(ctx, address)
	default:
		err = network.CheckHTTP(ctx, "https", address, path)
	}
	if err != nil {
		return fmt.Errorf("%s health check: %w", h.Protocol, err)
	}
	return nil
}
