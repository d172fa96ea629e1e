package gke

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gateway adds what a load balancer needs piece by piece, and sees each one missed until it is there.
func (c testCluster) gateway(t *testing.T) {
	objects := c.applyFile(t, "serving.yaml")
	gateway := objects["Gateway/front"]
	answers := func(tokens, want string) {
		t.Helper()
		url := "http://" + c.field(t, gateway, "{.status.addresses[0].value}") + "/v1/completions"
		eventually(t, func(collect *assert.CollectT) {
			assert.Contains(collect, post(t, url, `{"prompt": "Hello", "stream": true, "max_tokens": `+tokens+`}`), want)
		})
	}
	c.await(t, gateway, condition("Programmed", "message"), "proxy-only subnetwork is required")
	assert.Empty(t, c.LoadBalancerPieces())
	c.cloud.hasProxySubnet.Store(true)
	c.await(t, gateway, condition("Programmed", "status"), "True")
	c.await(t, objects["HTTPRoute/chat"], condition("Reconciled", "status"), "True")
	assert.Equal(t, []string{"gkegw1-default-front", "k8s1-default-chat", "k8s1-default-picker"}, c.LoadBalancerPieces())

	answers("1", "HTTP health check: GET /: 404 Not Found")
	const onPool = "targetRef: {group: inference.networking.k8s.io, kind: InferencePool, name: chat}"
	health := c.apply(t, `{apiVersion: networking.gke.io/v1, kind: HealthCheckPolicy, metadata: {name: chat},
		spec: {`+onPool+`, default: {config: {type: HTTP, httpHealthCheck: {requestPath: /health}}}}}`)
	c.await(t, health, condition("Attached", "status"), "True")

	answers("1", "endpoint picker picker: no healthy upstream")
	c.await(t, objects["Pod/picker"], "{..waiting.message}", `User "system:serviceaccount:default:default" cannot`)
	c.apply(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: picker},
		rules: [{apiGroups: ["", inference.networking.k8s.io], resources: [pods, inferencepools], verbs: [get, list, watch]}]}`)
	c.apply(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: picker},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: picker}, subjects: [{kind: ServiceAccount, name: default}]}`)
	answers("1", "[DONE]")

	admit := func(ranges ...string) {
		c.apply(t, `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: chat}, spec: {podSelector: {matchLabels: {app: chat}},
			ingress: [{from: [{ipBlock: {cidr: `+strings.Join(ranges, "}}, {ipBlock: {cidr: ")+`}}]}]}}`)
	}
	admit("10.0.16.0/23")
	answers("1", "no NetworkPolicy admits 35.191.0.0/16 to port 8000")
	admit("35.191.0.0/16", "130.211.0.0/22")
	answers("1", "no NetworkPolicy admits 10.0.16.0/23 to port 8000")
	admit("35.191.0.0/16", "130.211.0.0/22", "10.0.16.0/23")
	answers("1", "[DONE]")

	c.apply(t, `{apiVersion: networking.gke.io/v1, kind: GCPBackendPolicy, metadata: {name: a}, spec: {`+onPool+`, default: {timeoutSec: 1}}}`)
	late := c.apply(t, `{apiVersion: networking.gke.io/v1, kind: GCPBackendPolicy, metadata: {name: b}, spec: {`+onPool+`, default: {timeoutSec: 600}}}`)
	c.await(t, late, condition("Attached", "reason"), "Conflicted")
	answers("150", "unexpected EOF")

	require.NoError(t, c.direct.Delete(t.Context(), gateway))
	c.await(t, gateway, "", "not found")
	assert.Empty(t, c.LoadBalancerPieces())
}

// post returns the answer's body, or what went wrong.
func post(t *testing.T, url, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(answer)
}
