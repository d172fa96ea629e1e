package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
)

// Dialer connects to whatever stands behind the address of a service or a pod.
type Dialer func(ctx context.Context, address string) (net.Conn, error)

// RouteThrough lets the API server reach webhooks and aggregated APIs. Before it, it reaches nothing.
func (p *Plane) RouteThrough(dial Dialer) { p.egress.dial.Store(&dial) }

// egress is the HTTP CONNECT proxy that egress.yaml names.
type egress struct {
	dial atomic.Pointer[Dialer]
}

func (e *egress) listen(ctx context.Context, socket string) error {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	go func() {
		_ = loopback.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
				e.connect(ctx, client, r.RequestURI)
			}
		}))
	}()
	return nil
}

func (e *egress) connect(ctx context.Context, client net.Conn, address string) {
	var server net.Conn
	err := errors.New("the cluster has no network yet")
	if dial := e.dial.Load(); dial != nil {
		server, err = (*dial)(ctx, address)
	}
	if err != nil {
		// The API server quotes only the status line, so the reason goes there.
		_, _ = fmt.Fprintf(client, "HTTP/1.1 503 %s\r\n\r\n", strings.Join(strings.Fields(err.Error()), " "))
		_ = client.Close()
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	loopback.Join(ctx, client, server)
}
