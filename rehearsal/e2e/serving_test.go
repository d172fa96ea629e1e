package e2e

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/proof"
	"github.com/gkegpu/gkegpu/rehearsal/standin/vllm"
)

func TestServingStacksPass(t *testing.T) {
	for file, claims := range map[string][]proof.Proof{
		"stacks/Pulumi.serving.yaml":       {proof.Serving(), proof.KeyRequired(), proof.BucketAccess(), proof.QueueMetric()},
		"stacks/Pulumi.serving-gb200.yaml": {proof.Serving(), proof.KeyRequired()},
	} {
		t.Run(file, func(t *testing.T) {
			report := start(t, file).rehearse(t, patience, proof.All()...)
			require.NoError(t, report.Err())
			var proved []string
			for _, outcome := range report.Outcomes {
				proved = append(proved, outcome.Claim)
			}
			for _, wanted := range claims {
				assert.Contains(t, proved, wanted.Claim)
			}
		})
	}
}

const hostname = "models.example.com"

// servingStack is the H100 serving stack behind HTTPS, with a model whose queue is quick to fill.
type servingStack struct {
	stack
	client *proof.Client
}

func TestServing(t *testing.T) {
	certificate, err := loopback.NewCertificate(hostname)
	require.NoError(t, err)
	s := servingStack{stack: start(t, "stacks/Pulumi.serving.yaml")}
	require.NoError(t, s.SetSecret("gkegpu:tlsCertificate", string(certificate.CertPEM)))
	require.NoError(t, s.SetSecret("gkegpu:tlsKey", string(certificate.KeyPEM)))
	s.set(t, "gkegpu:inference.gateway", map[string]any{"external": true, "hostname": hostname})
	s.set(t, "gkegpu:inference.models[0].args", []string{"--max-num-seqs=1"})
	s.set(t, "gkegpu:inference.models[0].queueDepth", 1)
	require.NoError(t, s.Unprotect())
	s.up(t)

	// This client verifies the certificate and the host name, as a user's would.
	s.client, err = proof.NewClient(step(t), s.Session)
	require.NoError(t, err)
	trust := s.client.HTTP.Transport.(*http.Transport).TLSClientConfig
	trust.InsecureSkipVerify, trust.RootCAs = false, x509.NewCertPool()
	trust.RootCAs.AddCert(certificate.Leaf)
	require.Equal(t, "https://"+hostname, s.client.Endpoint)

	s.prove(t, proof.Serving(), proof.KeyRequired(), proof.GivenCertificate(), proof.BucketAccess(), proof.QueueMetric())
	t.Run("a name reaches its own model, and an adapter its base model", s.names)
	t.Run("a mistake in our objects fails the rehearsal", s.mistakes)
	t.Run("a long queue adds a replica, which the next up leaves alone", s.autoscaling)
	t.Run("another certificate or bucket than the stack file's is noticed", s.otherThanGiven)
	require.NoError(t, s.SetSecret("gkegpu:tlsCertificate", string(certificate.CertPEM)))
	t.Run("a load balancer that outlives the cluster keeps the network in use", s.orphan)
}

func (s servingStack) names(t *testing.T) {
	client := s.client.OpenAI(s.client.APIKey)
	for name, weights := range map[string]string{"chat": "Qwen/Qwen3-8B", "chat-support": "Qwen/Qwen3-8B", "reasoning": "qwen3-32b"} {
		request := proof.Greeting(name)
		request.MaxCompletionTokens = 0
		response, err := client.CreateChatCompletion(step(t), request)
		require.NoError(t, err)
		assert.Equal(t, name, response.Model)
		assert.Contains(t, response.Choices[0].Message.Content, weights)
	}
	var refusal *openai.APIError
	_, err := client.CreateChatCompletion(step(t), proof.Greeting("unknown"))
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, http.StatusNotFound, refusal.HTTPStatusCode)
	_, err = s.client.OpenAI("").CreateChatCompletion(step(t), proof.Greeting("chat"))
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, http.StatusUnauthorized, refusal.HTTPStatusCode)
}

func (s servingStack) mistakes(t *testing.T) {
	const (
		pools    = "inferencepools.inference.networking.k8s.io"
		policies = "networkpolicies.networking.k8s.io"
	)
	for _, mistake := range []struct {
		name, resource, object, path, value string
		proof                               proof.Proof
		says                                string
	}{
		{"selector", pools, "chat", "/selector/matchLabels", `{"app": "none"}`, proof.Serving(), "no ready pod has the labels"},
		{"selector of both models", pools, "chat", "/selector/matchLabels", `{"app.kubernetes.io/name": "vllm"}`, proof.Serving(), "does not exist"},
		{"port", pools, "chat", "/targetPorts/0/number", "8080", proof.Serving(), "port 8080"},
		{"health path", "healthcheckpolicies.networking.gke.io", "vllm-chat", "/default/config/httpHealthCheck/requestPath", `"/healthz"`,
			proof.Serving(), "GET /healthz: 404 Not Found"},
		{"picker's port", "services", "picker-chat", "/ports/0/targetPort", "9090", proof.Serving(), "answered without the endpoint picker"},
		{"router not wired", "gcproutingextensions.networking.gke.io", "router", "/targetRefs/0/name", `"other"`,
			proof.Serving(), "The model `reasoning` does not exist"},
		{"proxies shut out", policies, "vllm-chat", "/ingress/0/from/0/ipBlock/cidr", `"192.0.2.0/24"`, proof.Serving(), "no NetworkPolicy admits 10."},
		{"probers shut out", policies, "vllm-chat", "/ingress/0/from/1/ipBlock/cidr", `"192.0.2.0/24"`, proof.Serving(), "admits 35.191.0.0/16"},
		{"every path routed", "httproutes.gateway.networking.k8s.io", "default", "/rules/0/matches/0/path/value", `"/"`,
			proof.KeyRequired(), "/invocations, which the key does not guard"},
		{"every pod let in", policies, "vllm-chat", "/ingress/1/from/0/podSelector", "{}", proof.KeyRequired(), "any pod in namespace inference"},
		{"pods not monitored", "podmonitorings.monitoring.googleapis.com", "vllm-chat", "/selector/matchLabels", `{"app": "none"}`,
			proof.QueueMetric(), "no PodMonitoring selects it"},
	} {
		t.Run(mistake.name, func(t *testing.T) {
			undo := s.replace(t, mistake.resource, mistake.object, "/spec"+mistake.path, mistake.value)
			// A busy machine may not have seen the mistake at the first try, or may need longer to fail on it.
			var wait time.Duration
			eventually(t, func() error {
				wait += time.Second
				if err := s.rehearse(t, wait, mistake.proof).Err(); err == nil || !strings.Contains(err.Error(), mistake.says) {
					return errors.Join(fmt.Errorf("the proof does not say %q", mistake.says), err)
				}
				return nil
			})
			undo()
			eventually(t, func() error { return s.rehearse(t, patience, mistake.proof).Err() })
		})
	}
}

// replace changes one field of a live serving object, and returns how to put its spec back.
func (s servingStack) replace(t *testing.T, resource, name, path, value string) (undo func()) {
	t.Helper()
	kube := s.kube(t)
	before, err := kube.Get(step(t), resource, "inference", name)
	require.NoError(t, err)
	client, err := kube.ClientFor(before)
	require.NoError(t, err)
	patch := func(path string, value []byte) {
		_, err := client.Patch(step(t), name, types.JSONPatchType,
			fmt.Appendf(nil, `[{"op": "replace", "path": %q, "value": %s}]`, path, value), metav1.PatchOptions{})
		require.NoError(t, err)
	}
	spec, err := json.Marshal(before.Object["spec"])
	require.NoError(t, err)
	patch(path, []byte(value))
	return func() { patch("/spec", spec) }
}

func (s servingStack) autoscaling(t *testing.T) {
	replicas := func() int32 {
		deployment, err := s.kube(t).AppsV1().Deployments("inference").Get(step(t), "vllm-chat", metav1.GetOptions{})
		require.NoError(t, err)
		return min(*deployment.Spec.Replicas, deployment.Status.ReadyReplicas)
	}
	require.EqualValues(t, 2, replicas())

	// Each replica answers one of five long requests, so three wait, and the target is one for each replica.
	ctx, hangUp := context.WithCancel(step(t))
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			request := proof.Greeting("chat")
			request.MaxCompletionTokens = int(patience / vllm.TokenInterval)
			_, err := s.client.OpenAI(s.client.APIKey).CreateChatCompletion(ctx, request)
			assert.ErrorIs(t, err, context.Canceled)
		})
	}
	eventually(t, func() error {
		if have := replicas(); have != 3 {
			return fmt.Errorf("there are %d replicas", have)
		}
		return nil
	})
	hangUp()
	callers.Wait()

	assert.Empty(t, s.up(t).Changes())
	// Nor does an up that rewrites the Deployment take the replica away.
	s.set(t, "gkegpu:inference.models[0].env", map[string]string{"VLLM_LOGGING_LEVEL": "DEBUG"})
	assert.NotEmpty(t, s.up(t).Changes())
	s.prove(t, proof.Serving())
	assert.EqualValues(t, 3, replicas())
}

// otherThanGiven changes settings without an up, so that what runs is no longer what the stack file gives.
func (s servingStack) otherThanGiven(t *testing.T) {
	other, err := loopback.NewCertificate(hostname)
	require.NoError(t, err)
	require.NoError(t, s.SetSecret("gkegpu:tlsCertificate", string(other.CertPEM)))
	assert.Contains(t, s.refute(t, patience, proof.GivenCertificate()), "does not serve gkegpu:tlsCertificate")

	s.unset(t, "gkegpu:inference.models[0].adapters")
	assert.Contains(t, s.refute(t, patience, proof.BucketAccess()), "model chat needs the buckets [], and may read [rehearsal-project-adapters]")
}

// orphan shows what the order of a destroy prevents for the stack's own gateway.
func (s servingStack) orphan(t *testing.T) {
	require.NoError(t, s.kube(t).Apply(step(t), `{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: stray},
		spec: {gatewayClassName: gke-l7-rilb, listeners: [{name: http, protocol: HTTP, port: 80}]}}`))
	s.kubectl(t, "wait", "gateway/stray", "--for=condition=Programmed", "--timeout="+patience.String())
	cluster := s.Cloud.Cluster()

	_, err := s.Destroy(step(t))
	require.ErrorContains(t, err, "gkegw1-default-stray")
	assert.Equal(t, []string{"gkegw1-default-stray"}, cluster.LoadBalancerPieces())
}
