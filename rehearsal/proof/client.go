package proof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/sashabaranov/go-openai"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gateway"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
	"github.com/gkegpu/gkegpu/rehearsal/standin/vllm"
)

// Client talks to a stack's models, knowing nothing but the stack's outputs.
type Client struct {
	Endpoint, APIKey string
	HTTP             *http.Client
}

// NewClient reads a stack's outputs. A host name in the endpoint is never looked up: it stands for
// the gatewayAddress output. The certificate is a proof of its own, so the client accepts any.
func NewClient(ctx context.Context, s *session.Session) (*Client, error) {
	outputs, err := s.Outputs(ctx)
	if err != nil {
		return nil, err
	}
	c := &Client{Endpoint: fmt.Sprint(outputs["endpoint"]), APIKey: fmt.Sprint(outputs["apiKey"])}
	endpoint, err := url.Parse(c.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("the endpoint output: %w", err)
	}
	address := endpoint.Host
	if endpoint.Port() == "" {
		address = fmt.Sprint(outputs["gatewayAddress"])
	}
	c.HTTP = &http.Client{Transport: &http.Transport{
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return loopback.Dial(ctx, address) },
		TLSClientConfig:   kubelet.Unverified(),
		DisableKeepAlives: true,
	}}
	return c, nil
}

// OpenAI returns an ordinary OpenAI client that sends the given key.
func (c *Client) OpenAI(key string) *openai.Client {
	config := openai.DefaultConfig(key)
	config.BaseURL, config.HTTPClient = c.Endpoint+"/v1", c.HTTP
	return openai.NewClientWithConfig(config)
}

// Greeting is a short chat with a model.
func Greeting(model string) openai.ChatCompletionRequest {
	return openai.ChatCompletionRequest{
		Model: model, MaxCompletionTokens: 3, Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: "Hello"}},
	}
}

// Stream reads a streamed completion to its end, and returns the pod that the endpoint picker chose for it.
func (c *Client) Stream(ctx context.Context, model string) (pod string, err error) {
	request := Greeting(model)
	stream, err := c.OpenAI(c.APIKey).CreateChatCompletionStream(ctx, request)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	if why := stream.Header().Get(gateway.PickerErrorHeader); why != "" {
		return "", fmt.Errorf("it was answered without the endpoint picker: %s", why)
	}
	for chunks := 0; ; chunks++ {
		_, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF) && chunks == request.MaxCompletionTokens:
			return stream.Header().Get(vllm.PodHeader), nil
		case err != nil:
			return "", fmt.Errorf("the stream ended after %d of %d chunks: %w", chunks, request.MaxCompletionTokens, err)
		}
	}
}
