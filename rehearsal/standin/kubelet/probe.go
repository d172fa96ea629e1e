package kubelet

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

const (
	probeInterval = 250 * time.Millisecond
	probeTimeout  = 10 * time.Second
)

// awaitProbes makes the container ready once all its probes pass: one whose startup or liveness
// probe cannot pass would never stay up. Their delays and periods are ignored, to save time.
func (c *Container) awaitProbes(ctx context.Context, restarts int32) {
	for sleep(ctx, probeInterval) {
		err := c.runProbes(ctx)
		if err == nil {
			c.setState(ctx, containerState{restarts: restarts, ready: true})
			return
		}
		c.setState(ctx, containerState{restarts: restarts, unready: fmt.Sprintf("container %s: %v", c.Spec.Name, err)})
	}
}

// AwaitReady reports whether the container became ready before ctx ended.
func (c *Container) AwaitReady(ctx context.Context) bool {
	for !c.currentState().ready {
		if !sleep(ctx, probeInterval) {
			return false
		}
	}
	return true
}

func (c *Container) runProbes(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	network := c.kubelet.Network
	address := func(port intstr.IntOrString) string {
		return Address(c.running.ip.String(), ContainerPort(c.Pod, port))
	}
	for _, probe := range []*corev1.Probe{c.Spec.StartupProbe, c.Spec.ReadinessProbe, c.Spec.LivenessProbe} {
		var err error
		switch {
		case probe == nil:
		case probe.HTTPGet != nil:
			err = network.CheckHTTP(ctx, strings.ToLower(string(probe.HTTPGet.Scheme)), address(probe.HTTPGet.Port), probe.HTTPGet.Path)
		case probe.GRPC != nil:
			err = network.CheckGRPC(ctx, address(intstr.FromInt32(probe.GRPC.Port)), ptr.Deref(probe.GRPC.Service, ""))
		case probe.TCPSocket != nil:
			err = network.CheckTCP(ctx, address(probe.TCPSocket.Port))
		}
		if err != nil {
			return fmt.Errorf("probe failed: %w", err)
		}
	}
	return nil
}

// ContainerPort resolves a port that may be given by name. An unknown name gives 0, on which nothing listens.
func ContainerPort(pod *corev1.Pod, port intstr.IntOrString) int32 {
	if port.Type == intstr.Int {
		return port.IntVal
	}
	for _, container := range pod.Spec.Containers {
		if i := slices.IndexFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.StrVal }); i >= 0 {
			return container.Ports[i].ContainerPort
		}
	}
	return 0
}

// CheckTCP succeeds if something listens at a pod's address.
func (n *Network) CheckTCP(ctx context.Context, address string) error {
	conn, err := n.Dial(ctx, address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// CheckHTTP succeeds if a pod answers a request for path with 200.
func (n *Network) CheckHTTP(ctx context.Context, scheme, address, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+address+"/"+strings.TrimPrefix(path, "/"), nil)
	if err != nil {
		return err
	}
	response, err := n.Transport().RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return nil
}

// CheckGRPC succeeds if a pod's gRPC health server says that service is serving.
func (n *Network) CheckGRPC(ctx context.Context, address, service string) error {
	conn, err := n.DialGRPC(address, insecure.NewCredentials())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	response, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: service})
	if err != nil {
		return fmt.Errorf("gRPC health of %q: %w", service, err)
	}
	if response.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		return fmt.Errorf("gRPC health of %q: %s", service, response.GetStatus())
	}
	return nil
}
