package kubelet

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
)

// Network is the cluster's network: a table from the addresses of pods to the loopback listeners
// of their Programs. No packet ever goes to the address of a pod or a service.
type Network struct {
	reader client.Reader

	mu        sync.Mutex
	listeners map[string]string
}

// NewNetwork returns a network that looks up services and pods through reader.
func NewNetwork(reader client.Reader) *Network {
	return &Network{reader: reader, listeners: map[string]string{}}
}

// Address joins a pod's IP address and a port.
func Address(ip string, port int32) string { return net.JoinHostPort(ip, strconv.Itoa(int(port))) }

func (n *Network) expose(ip netip.Addr, port int32, listener string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.listeners[Address(ip.String(), port)] = listener
}

func (n *Network) forget(ip netip.Addr) {
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.listeners, func(address, _ string) bool { return netip.MustParseAddrPort(address).Addr() == ip })
}

// Dial connects to the Program that listens at a pod's address.
func (n *Network) Dial(ctx context.Context, address string) (net.Conn, error) {
	n.mu.Lock()
	listener, found := n.listeners[address]
	n.mu.Unlock()
	if found {
		if conn, err := loopback.Dial(ctx, listener); err == nil {
			return conn, nil
		}
	}
	return nil, fmt.Errorf("dial %s: connection refused", address)
}

// Transport sends HTTP requests to pods. Like probes and Google's proxies, it does not verify their certificates.
func (n *Network) Transport() http.RoundTripper {
	return &http.Transport{
		DialContext:       func(ctx context.Context, _, address string) (net.Conn, error) { return n.Dial(ctx, address) },
		TLSClientConfig:   Unverified(),
		DisableKeepAlives: true,
	}
}

// Unverified accepts the self-signed certificate of any pod.
func Unverified() *tls.Config {
	return &tls.Config{InsecureSkipVerify: true}
}

// DialGRPC opens a gRPC connection to a pod's address.
func (n *Network) DialGRPC(address string, security credentials.TransportCredentials) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+address, grpc.WithContextDialer(n.Dial), grpc.WithTransportCredentials(security))
}

// Backend is a port of a pod.
type Backend struct {
	Pod  *corev1.Pod
	Port int32
}

// Address is where the backend is reached.
func (b Backend) Address() string { return Address(b.Pod.Status.PodIP, b.Port) }

// ReadyPods returns the pods of a namespace that have the labels and can take requests.
func (n *Network) ReadyPods(ctx context.Context, namespace string, labels map[string]string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	if err := n.reader.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels(labels)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return len(labels) == 0 || !control.Serving(&pod) }), nil
}

// Behind returns a ready pod behind a port of a service.
func (n *Network) Behind(ctx context.Context, service *corev1.Service, port int32) (Backend, error) {
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
	if i < 0 {
		return Backend{}, fmt.Errorf("service %s/%s has no port %d", service.Namespace, service.Name, port)
	}
	pods, err := n.ReadyPods(ctx, service.Namespace, service.Spec.Selector)
	if err != nil {
		return Backend{}, err
	}
	if len(pods) == 0 {
		return Backend{}, fmt.Errorf("no endpoints available for service %s/%s", service.Namespace, service.Name)
	}
	// The oldest pod is the one most likely to have finished starting.
	pod := slices.MinFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return Backend{&pod, ContainerPort(&pod, service.Spec.Ports[i].TargetPort)}, nil
}

// Resolve returns a ready pod behind the cluster IP and port of a service.
func (n *Network) Resolve(ctx context.Context, address string) (Backend, error) {
	var services corev1.ServiceList
	if err := n.reader.List(ctx, &services); err != nil {
		return Backend{}, err
	}
	for _, service := range services.Items {
		for _, port := range service.Spec.Ports {
			if Address(service.Spec.ClusterIP, port.Port) == address {
				return n.Behind(ctx, &service, port.Port)
			}
		}
	}
	return Backend{}, fmt.Errorf("%s is no service of this cluster, and a rehearsal reaches nothing else", address)
}
