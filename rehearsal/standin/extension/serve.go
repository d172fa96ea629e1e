// Package extension runs the two ext-proc servers that a gateway consults: the endpoint picker,
// which is upstream's lightweight one, and a stand-in for the body-based router.
package extension

import (
	"context"

	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// serve starts the processor and its health server until ctx ends, by the flags that both real programs have.
func serve(ctx context.Context, c *kubelet.Container, defaultPort int32, processor extproc.ExternalProcessorServer, health health) error {
	var options []grpc.ServerOption
	if c.Args.Bool("--secure-serving", true) {
		certificate, err := loopback.NewCertificate()
		if err != nil {
			return err
		}
		options = append(options, grpc.Creds(credentials.NewTLS(certificate.ServerConfig())))
	}
	server, healthServer := grpc.NewServer(options...), grpc.NewServer()
	extproc.RegisterExternalProcessorServer(server, processor)
	grpc_health_v1.RegisterHealthServer(healthServer, health)
	if err := listen(ctx, c, server, "--grpc-port", defaultPort); err != nil {
		return err
	}
	return listen(ctx, c, healthServer, "--grpc-health-port", defaultPort+1)
}

func listen(ctx context.Context, c *kubelet.Container, server *grpc.Server, flag string, defaultPort int32) error {
	port, err := c.Args.Number(flag, defaultPort)
	if err != nil {
		return err
	}
	listener, err := c.Listen(ctx, port)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, server.Stop)
	go func() { _ = server.Serve(listener) }()
	return nil
}

type health struct {
	grpc_health_v1.UnimplementedHealthServer
	// check says why a service is not serving.
	check func(service string) error
}

func (h health) Check(_ context.Context, request *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	if err := h.check(request.GetService()); err != nil {
		return nil, status.Error(codes.Unavailable, err.Error())
	}
	return &grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_SERVING}, nil
}
