package components_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/components"
	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
)

const servingPools = `gkegpu:cluster: {authorizedNetworks: [203.0.113.0/24]}
gkegpu:gpuPools:
  - {name: a, machineType: a3-highgpu-2g, zones: [us-central1-a], nodes: 1, capacity: spot}
  - {name: b, machineType: a3-highgpu-2g, zones: [us-central1-a], nodes: 1, capacity: spot}
`

const twoServedModels = servingPools + `gkegpu:huggingFaceToken: {secure: AAAA}
gkegpu:inference:
  models:
    - {name: chat, model: Qwen/Qwen3-8B, pool: a}
    - {name: own, model: Qwen/Qwen3-32B, pool: b, weights: gs://weights/qwen}
`

// served is an InferenceGateway as it was registered, with its outputs.
type served struct {
	*engine
	outputs map[string]internals.UnsafeAwaitOutputResult
}

// serve runs the component alone. What it stands on is a resource of type test:index:Outside each.
func serve(t *testing.T, settings string, secrets config.Secrets) served {
	t.Helper()
	plan := planFrom(t, settings)
	s := served{outputs: map[string]internals.UnsafeAwaitOutputResult{}, engine: &engine{
		outputs: func(args pulumi.MockResourceArgs, outputs resource.PropertyMap) {
			for suffix, field := range map[string]resource.PropertyKey{":Address": "address", ":RandomPassword": "result", ":RandomId": "hex"} {
				if strings.HasSuffix(args.TypeToken, suffix) {
					outputs[field] = resource.NewProperty("the-" + string(field))
				}
			}
		},
	}}
	require.NoError(t, s.run(func(ctx *pulumi.Context) error {
		outside := func(name string) []pulumi.Resource {
			var r pulumi.CustomResourceState
			require.NoError(t, ctx.RegisterResource("test:index:Outside", name, nil, &r))
			return []pulumi.Resource{&r}
		}
		var provider pulumi.ProviderResourceState
		require.NoError(t, ctx.RegisterResource("pulumi:providers:kubernetes", "cluster", nil, &provider))
		gateway, err := components.NewInferenceGateway(ctx, "inference", &components.InferenceGatewayArgs{
			Plan: plan.Inference, Secrets: secrets, Kubernetes: components.Kubernetes{Provider: &provider},
			Network: components.PrimaryNetwork{Subnetwork: pulumi.String("nodes")},
			Prerequisites: components.Prerequisites{
				manifests.SystemPool: outside("system"), manifests.PoolRef("a"): outside("pool-a"), manifests.PoolRef("b"): outside("pool-b"),
			},
		}, pulumi.DependsOn(outside("proxy-subnet")))
		require.NoError(t, err)
		for name, output := range gateway.Outputs() {
			s.outputs[name], err = internals.UnsafeAwaitOutput(ctx.Context(), pulumi.ToOutput(output))
			require.NoError(t, err)
		}
		return nil
	}))
	return s
}

func TestWithNoModelsTheGatewayCreatesNothing(t *testing.T) {
	s := serve(t, servingPools, config.Secrets{})
	assert.Empty(t, s.outputs)
	for _, r := range s.registered {
		assert.NotContains(t, r.Parent, "InferenceGateway", r.Name)
	}
}

func TestTheGatewaysOutputs(t *testing.T) {
	s := serve(t, twoServedModels, config.Secrets{HuggingFaceToken: "hf"})
	assert.Equal(t, "http://the-address", s.outputs["endpoint"].Value)
	assert.Equal(t, "the-result", s.outputs["apiKey"].Value)
	assert.True(t, s.outputs["apiKey"].Secret)
	assert.Contains(t, s.outputs["curl"].Value, "http://the-address/v1/chat/completions")
	assert.NotContains(t, s.outputs["curl"].Value, "the-result")
	assert.False(t, s.outputs["curl"].Secret)

	address := s.one(t, ":Address", "")
	assert.Equal(t, "INTERNAL", address.input("addressType"))
	assert.Equal(t, address.input("name"), s.one(t, ":Gateway", "").input("spec.addresses[0].value"))
}

func TestTheLoadBalancersPiecesAreDeletedInOrderWhileTheClusterRuns(t *testing.T) {
	s := serve(t, twoServedModels, config.Secrets{HuggingFaceToken: "hf"})
	gateway := s.one(t, ":Gateway", "")
	for _, chain := range [][]registration{
		{s.one(t, ":HTTPRoute", "default"), s.one(t, ":HTTPRoute", "model-own"), s.one(t, ":GCPRoutingExtension", ""), gateway, s.one(t, ":Address", "")},
		{gateway, s.one(t, ":Service", "picker-own"), s.one(t, ":InferencePool", "own"), s.one(t, ":Namespace", ""), s.one(t, ":Outside", "system")},
		{gateway, s.one(t, ":Service", "router"), s.one(t, ":Outside", "proxy-subnet")},
	} {
		for i, r := range chain[:len(chain)-1] {
			assert.True(t, s.waitsFor(r, chain[i+1]), "%s must go before %s", r.Name, chain[i+1].Name)
			assert.False(t, r.GetRetainOnDelete(), r.Name)
			assert.Empty(t, r.DeletedWith, r.Name)
		}
	}
	assert.Nil(t, s.one(t, ":Namespace", "").input(`metadata.annotations["pulumi.com/skipAwait"]`), "its deletion is the wait for the endpoint groups")
}

func TestAModelWaitsForItsOwnPoolAndGrantsOnly(t *testing.T) {
	s := serve(t, twoServedModels, config.Secrets{HuggingFaceToken: "hf"})
	chat, own := s.one(t, ":Deployment", "vllm-chat"), s.one(t, ":Deployment", "vllm-own")
	poolB, reader := s.one(t, ":Outside", "pool-b"), s.one(t, ":BucketIAMMember", "objectviewer")
	for _, needed := range []registration{poolB, reader} {
		assert.True(t, s.waitsFor(own, needed), needed.Name)
		assert.False(t, s.waitsFor(chat, needed), needed.Name)
		assert.False(t, s.waitsFor(s.one(t, ":HTTPRoute", "default"), needed), needed.Name)
	}
	assert.True(t, s.waitsFor(own, s.one(t, ":NetworkPolicy", "vllm-own")), "a server is never open to the cluster")
	assert.True(t, s.waitsFor(s.one(t, ":Deployment", "picker-chat"), s.one(t, ":CustomResourceDefinition", "inferenceobjectives")))
}

// plainText is all of a value that is not marked secret.
func plainText(value resource.PropertyValue) string {
	return fmt.Sprint(value.MapRepl(nil, func(v resource.PropertyValue) (any, bool) { return "", v.IsSecret() }))
}

func TestServingSecretsAreMarkedAndRollTheirReaders(t *testing.T) {
	s := serve(t, twoServedModels+"gkegpu:apiKey: {secure: AAAA}", config.Secrets{HuggingFaceToken: "planted-token", APIKey: "planted-key"})
	for _, r := range s.registered {
		assert.NotContains(t, plainText(resource.NewProperty(r.Inputs)), "planted", r.Name)
	}
	assert.Empty(t, s.all(":RandomPassword"))
	assert.Equal(t, "planted-key", s.outputs["apiKey"].Value)
	assert.True(t, s.outputs["apiKey"].Secret)
	assert.Contains(t, s.one(t, ":Secret", "hugging-face").Inputs["stringData"].SecretValue().Element.String(), "planted-token")

	revision := s.one(t, ":RandomId", "hugging-face")
	assert.True(t, revision.Inputs["keepers"].ContainsSecrets(), "a new token draws a new revision")
	const annotation = `spec.template.metadata.annotations["gkegpu/hugging-face-revision"]`
	assert.Equal(t, "the-hex", s.one(t, ":Deployment", "vllm-chat").input(annotation))
	assert.Nil(t, s.one(t, ":Deployment", "vllm-own").input(annotation), "it reads nothing from Hugging Face")
}
