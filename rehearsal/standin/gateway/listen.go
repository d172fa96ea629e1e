package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// balancer is a load balancer. Ports 80 and 443 need root, so all its listeners share one port.
type balancer struct {
	reader  client.Reader
	network *kubelet.Network
	program atomic.Pointer[program]
	address string
	close   func()
}

func openBalancer(ctx context.Context, reader client.Reader, network *kubelet.Network, program *program) (*balancer, error) {
	socket, err := loopback.ListenOn(cmp.Or(program.address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	b := &balancer{reader: reader, network: network, address: socket.Addr().String(), close: func() { cancel(); _ = socket.Close() }}
	b.program.Store(program)
	shared := &sharedPort{Listener: socket, sorted: make(chan net.Conn), closed: ctx.Done()}
	go shared.sort(&tls.Config{GetCertificate: b.certificate, MinVersion: tls.VersionTLS12})
	go func() { _ = loopback.Serve(ctx, shared, b) }()
	return b, nil
}

// listenerFor returns the listener with the most specific name that takes requests for host, or nil.
func (p *program) listenerFor(secure bool, host string) (found *listener) {
	for _, l := range p.listeners {
		if (l.Protocol == gatewayv1.HTTPSProtocolType) == secure && hostMatches(l.Hostname, host) && (found == nil || found.Hostname == nil) {
			found = l
		}
	}
	return found
}

func (b *balancer) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	l := b.program.Load().listenerFor(true, hello.ServerName)
	if l == nil {
		return nil, errors.New("no HTTPS listener for " + hello.ServerName)
	}
	if l.certificate != nil {
		return l.certificate, nil
	}
	substitute, err := loopback.NewCertificate()
	if err != nil {
		return nil, err
	}
	return &substitute.Certificate, nil
}

// sharedPort tells TLS connections from plain ones by their first byte.
type sharedPort struct {
	net.Listener
	sorted chan net.Conn
	closed <-chan struct{}
}

func (s *sharedPort) sort(config *tls.Config) {
	const handshakeRecord = 0x16
	for {
		raw, err := s.Listener.Accept()
		if err != nil {
			return
		}
		go func() {
			reader := bufio.NewReader(raw)
			var conn net.Conn = peeked{raw, reader}
			if first, err := reader.Peek(1); err == nil && first[0] == handshakeRecord {
				conn = tls.Server(conn, config)
			}
			select {
			case s.sorted <- conn:
			case <-s.closed:
				_ = raw.Close()
			}
		}()
	}
}

func (s *sharedPort) Accept() (net.Conn, error) {
	select {
	case conn := <-s.sorted:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (p peeked) Read(into []byte) (int, error) { return p.reader.Read(into) }
