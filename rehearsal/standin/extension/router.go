package extension

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	envoy "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	envoyutil "sigs.k8s.io/gateway-api-inference-extension/pkg/common/envoy"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

const routerPort = 9004

// router copies a field of a request's body into a header.
type router struct {
	FieldName  string `json:"fieldName"`
	HeaderName string `json:"headerName"`
}

// Router is the Program of the body-based router's stand-in.
func Router(ctx context.Context, c *kubelet.Container) error {
	r := router{FieldName: "model", HeaderName: "X-Gateway-Model-Name"}
	if plugin := c.Args.Value("--plugin", ""); plugin != "" {
		parts := strings.SplitN(plugin, ":", 3)
		if len(parts) < 3 || parts[0] != "body-field-to-header" || json.Unmarshal([]byte(parts[2]), &r) != nil {
			return fmt.Errorf("--plugin=%s: the stand-in knows only body-field-to-header:NAME:JSON", plugin)
		}
	}
	if !c.Args.Bool("--streaming", false) {
		return errors.New("GKE sends bodies in full-duplex mode, which needs --streaming")
	}
	if err := serve(ctx, c, routerPort, r, health{check: func(string) error { return nil }}); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// Process reads a whole request, and then answers its headers and streams its body back.
func (r router) Process(stream extproc.ExternalProcessor_ProcessServer) error {
	var body []byte
	for ended := false; !ended; {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		body = append(body, message.GetRequestBody().GetBody()...)
		ended = message.GetRequestHeaders().GetEndOfStream() || message.GetRequestBody().GetEndOfStream()
	}
	var fields map[string]json.RawMessage
	if len(body) > 0 && json.Unmarshal(body, &fields) != nil {
		return status.Error(codes.InvalidArgument, "the body is not a JSON object")
	}
	mutation := &extproc.HeaderMutation{}
	if value := ""; json.Unmarshal(fields[r.FieldName], &value) == nil {
		mutation.SetHeaders = []*envoy.HeaderValueOption{{Header: &envoy.HeaderValue{Key: r.HeaderName, RawValue: []byte(value)}}}
	}
	if err := stream.Send(&extproc.ProcessingResponse{Response: &extproc.ProcessingResponse_RequestHeaders{
		RequestHeaders: &extproc.HeadersResponse{Response: &extproc.CommonResponse{ClearRouteCache: true, HeaderMutation: mutation}},
	}}); err != nil || len(body) == 0 {
		return err
	}
	for _, chunk := range envoyutil.BuildChunkedBodyResponses(body, true) {
		if err := stream.Send(&extproc.ProcessingResponse{Response: &extproc.ProcessingResponse_RequestBody{
			RequestBody: &extproc.BodyResponse{Response: chunk},
		}}); err != nil {
			return err
		}
	}
	return nil
}
