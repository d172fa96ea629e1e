// Package bridge holds what the gcp and random stand-ins share. Both real plugins wrap a
// Terraform provider, and this package copies how such a plugin carries and compares properties.
package bridge

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Server answers the calls of the provider protocol that concern no resource.
type Server struct {
	pulumirpc.UnimplementedResourceProviderServer
	Version string
}

// GetPluginInfo reports the version of the plugin that is stood in for.
func (s *Server) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: s.Version}, nil
}

// Configure declines secrets, which makes the engine unwrap them on the way in and mark them
// again on the way out.
func (*Server) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{SupportsPreview: true}, nil
}

// Attach accepts an engine that connects to a running plugin.
func (*Server) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// Cancel does nothing: an operation that was accepted runs to its end.
func (*Server) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
