package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	envoy "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"
	envoyutil "sigs.k8s.io/gateway-api-inference-extension/pkg/common/envoy"
	"sigs.k8s.io/gateway-api-inference-extension/pkg/lwepp/metadata"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// consult shows the request to an ext-proc server in full-duplex mode, and takes over the headers and
// the body that it sends back. An endpoint picker is also told which endpoints it may choose from.
func (e *exchange) consult(server *backend, withBody bool, endpoints []string) error {
	addresses, err := e.healthy(server)
	if err != nil {
		return err
	}
	security := credentials.NewTLS(kubelet.Unverified())
	if server.appProtocol == cleartextHTTP2 {
		security = insecure.NewCredentials()
	}
	conn, err := e.balancer.network.DialGRPC(addresses[0], security)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(e.Context(), server.timeout)
	defer cancel()
	stream, err := extproc.NewExternalProcessorClient(conn).Process(ctx)
	if err != nil {
		return err
	}
	withBody = withBody && len(e.body) > 0
	for _, message := range e.messages(withBody, endpoints) {
		// After io.EOF, it is Recv that tells why the server has ended the stream.
		if err := stream.Send(message); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return e.receive(stream, withBody)
}

func (e *exchange) messages(withBody bool, endpoints []string) []*extproc.ProcessingRequest {
	headers := []*envoy.HeaderValue{
		{Key: ":method", RawValue: []byte(e.Method)}, {Key: ":authority", RawValue: []byte(e.Host)}, {Key: ":path", RawValue: []byte(e.RequestURI)},
	}
	for name, values := range e.Header {
		headers = append(headers, &envoy.HeaderValue{Key: strings.ToLower(name), RawValue: []byte(strings.Join(values, ","))})
	}
	messages := []*extproc.ProcessingRequest{{Request: &extproc.ProcessingRequest_RequestHeaders{
		RequestHeaders: &extproc.HttpHeaders{Headers: &envoy.HeaderMap{Headers: headers}, EndOfStream: !withBody},
	}}}
	if endpoints != nil {
		messages[0].MetadataContext = &envoy.Metadata{FilterMetadata: map[string]*structpb.Struct{metadata.SubsetFilterNamespace: {
			Fields: map[string]*structpb.Value{metadata.SubsetFilterKey: structpb.NewStringValue(strings.Join(endpoints, ","))},
		}}}
	}
	const chunkBytes = 64 << 10
	for start := 0; withBody && start < len(e.body); start += chunkBytes {
		end := min(start+chunkBytes, len(e.body))
		messages = append(messages, &extproc.ProcessingRequest{Request: &extproc.ProcessingRequest_RequestBody{
			RequestBody: &extproc.HttpBody{Body: e.body[start:end], EndOfStream: end == len(e.body)},
		}})
	}
	return messages
}

func (e *exchange) receive(stream extproc.ExternalProcessor_ProcessClient, withBody bool) error {
	var body []byte
	for {
		answer, err := stream.Recv()
		if err != nil {
			return err
		}
		if refusal := answer.GetImmediateResponse(); refusal != nil {
			return fmt.Errorf("refused with %s: %s", refusal.GetStatus().GetCode(), cmp.Or(string(refusal.GetBody()), refusal.GetDetails()))
		}
		for _, set := range answer.GetRequestHeaders().GetResponse().GetHeaderMutation().GetSetHeaders() {
			e.Header.Set(set.GetHeader().GetKey(), envoyutil.GetHeaderValue(set.GetHeader()))
		}
		if !withBody {
			return nil
		}
		chunk := answer.GetRequestBody().GetResponse().GetBodyMutation().GetStreamedResponse()
		if body = append(body, chunk.GetBody()...); chunk.GetEndOfStream() {
			e.body = body
			return nil
		}
	}
}
