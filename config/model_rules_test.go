package config_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

const chatModel = "name: chat, model: Qwen/Qwen3-8B"

func TestBadModelSettingsAreRefused(t *testing.T) {
	for _, c := range []struct{ model, key, words string }{
		{"name: Chat_1, model: Qwen/Qwen3-8B", "name", "chat-1"},
		{"name: chat", "model", "required"},
		{"name: chat, model: 'https://huggingface.co/Qwen/Qwen3-8B', gpus: 1", "model", "neither a Hugging Face id"},
		{"name: chat, model: --help, gpus: 1", "model", "neither a Hugging Face id"},
		{"name: chat, model: meta-llama/Llama-3.1-8B", "model", "huggingFaceToken is not set"},
		{chatModel + ", weights: s3://models/qwen", "weights", "gs://<bucket>/<folder>"},
		{chatModel + ", pool: gpus", "pool", `did you mean "gpu"`},
		{chatModel + ", gpus: 0", "gpus", "between 1 and"},
		{chatModel + ", replicas: -1", "replicas", "between 0 and 1000"},
		{chatModel + ", replicas: 1, maxReplicas: 2", "replicas", "compete with the autoscaler"},
		{chatModel + ", minReplicas: 0", "minReplicas", "between 1 and"},
		{chatModel + ", minReplicas: 2, maxReplicas: 1", "maxReplicas", "between 2 and"},
		{chatModel + ", queueDepth: 3", "queueDepth", "does not autoscale"},
		{chatModel + ", gpuMemoryUtilization: 90", "gpuMemoryUtilization", "such as 0.9"},
		{chatModel + ", image: vllm/vllm-openai:latest", "image", "fixed version"},
		{chatModel + ", image: 'mirror.example:5000/vllm-openai'", "image", "fixed version"},
		{chatModel + ", args: [--tensor_parallel_size=2]", "args[0]", "set gpus or tensorParallel"},
		{chatModel + ", args: ['--max-num-seqs 64']", "args[0]", "two items"},
		{chatModel + ", env: {'A B': c}", "env.A B", "not a variable's name"},
		{chatModel + ", startupTimeout: soon", "startupTimeout", "not a duration"},
		{chatModel + ", requests: {memory: '64'}", "requests.memory", "64Gi"},
		{chatModel + ", adapters: {chat: acme/lora}", "adapters.chat", "has it too"},
		{chatModel + ", adapters: {a=b: acme/lora}", "adapters.a=b", "adapter's name"},
		{chatModel + ", adapters: {sql: gs://adapters/../sql}", "adapters.sql", "nor a folder"},
		{chatModel + ", objectives: {Batch: -1}", "objectives.Batch", "lower-case"},
	} {
		t.Run(c.model, func(t *testing.T) { assertRefused(t, servingOn(twoH100s, 1, c.model), firstModel+"."+c.key, c.words) })
	}
}

func TestASecretInArgsOrEnvIsRefusedWithoutBeingQuoted(t *testing.T) {
	problems := problemsOf(t, stackFrom(t, servingOn(twoH100s, 1, chatModel+", env: {HF_TOKEN: hf_planted}, args: [--api-key=planted, '--hf-token planted']")))
	require.Len(t, problems, 3)
	assert.NotContains(t, problems.Error(), "planted")
	assert.Contains(t, problems.Error(), "gkegpu:huggingFaceToken")
}

func TestTwoModelsCannotShareAName(t *testing.T) {
	assertRefused(t, servingOn(twoH100s, 1, chatModel, chatModel), "gkegpu:inference.models[1].name", "models[0].name has it too")
	assertRefused(t, servingOn(gb200Rack, 6, "name: big, model: acme/a, gpus: 8, replicas: 2", "name: big-1, model: acme/b, gpus: 8"),
		"gkegpu:inference.models[1].name", "replica 1 of model big")
}

func TestRemoteCodeIsTheUsersChoice(t *testing.T) {
	const model = "name: kimi, model: moonshotai/Kimi-K2-Instruct"
	assertRefused(t, servingOn(gb200Rack, 2, model), firstModel+".model", "--trust-remote-code")
	planFrom(t, servingOn(gb200Rack, 2, model+", args: [--trust-remote-code]"))
}

func TestPoolsThatCannotServeAreRefused(t *testing.T) {
	assertRefused(t, "gkegpu:inference: {models: [{"+chatModel+"}]}", firstModel+".pool", "there is none")
	assertRefused(t, servingOn(twoH100s+", driver: default", 1, chatModel), firstModel+".pool", "driver 580 or later")
	planFrom(t, servingOn(twoH100s+", driver: default", 1, chatModel+", image: vllm/vllm-openai:v0.30.0-cu129"))

	const queued = "gkegpu:gpuPools: [{name: gpu, machineType: a3-highgpu-8g, zones: [us-central1-a], capacity: queued, maxNodes: 2}]\n"
	assertRefused(t, queued+"gkegpu:inference: {models: [{"+chatModel+"}]}", firstModel+".pool", "would never start")
}

func TestARefusedPoolAddsNoNoiseAboutItsModels(t *testing.T) {
	assertRefused(t, servingOn("machineType: a3-hihgpu-2g, zones: [us-central1-a]", 1, chatModel), "gkegpu:gpuPools[0].machineType")
	assertRefused(t, servingOn(twoH100s, -1, chatModel+", replicas: 3"), "gkegpu:gpuPools[0].nodes")
}

func TestBadGatewaySettingsAreRefused(t *testing.T) {
	const ownCertificate = "\ngkegpu:tlsCertificate: {secure: AAAA}\ngkegpu:tlsKey: {secure: AAAA}"
	for _, c := range []struct{ settings, key, words string }{
		{"gateway: {external: true}", "inference.gateway.external", "in the clear"},
		{"gateway: {external: true, certificates: [llm], globalAccess: true}", "inference.gateway.globalAccess", "everywhere"},
		{"gateway: {sslPolicy: modern}", "inference.gateway.sslPolicy", "no TLS certificate"},
		{"gateway: {certificates: ['a,b']}", "inference.gateway.certificates[0]", "short name"},
		{"gateway: {certificates: [llm]}" + ownCertificate, "inference.gateway.certificates", "one kind"},
		{"gateway: {hostname: 'https://llm.example.com'}", "inference.gateway.hostname", "no scheme"},
		{"gateway: {requestTimeout: 10ms}", "inference.gateway.requestTimeout", "duration"},
		{"\ngkegpu:tlsKey: {secure: AAAA}", "tlsKey", "tlsCertificate is not set"},
		{"namespace: kube-system", "inference.namespace", "would be deleted"},
		{"apiKeyVersion: two\ngkegpu:apiKey: {secure: AAAA}", "inference.apiKeyVersion", "no key is generated"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			assertRefused(t, servingOn(twoH100s, 1, chatModel)+"\n  "+c.settings, "gkegpu:"+c.key, c.words)
		})
	}
}

func TestTooManyModelsAreRefused(t *testing.T) {
	var models []string
	for i := range 33 {
		models = append(models, fmt.Sprintf("name: m%d, model: Qwen/Qwen3-8B", i))
	}
	assertRefused(t, servingOn(eightH100s, 8, models...), "gkegpu:inference.models", "at most 32", "there are 33")
}

func TestDecryptedSecretsAreVerifiedWithoutBeingQuoted(t *testing.T) {
	require.NoError(t, config.Secrets{HuggingFaceToken: "hf_planted", APIKey: "planted"}.Verify())

	var problems config.Problems
	require.ErrorAs(t, config.Secrets{HuggingFaceToken: "hf_planted\n", TLSCertificate: "planted", TLSKey: "planted"}.Verify(), &problems)
	require.Len(t, problems, 2)
	assert.Equal(t, "gkegpu:huggingFaceToken", problems[0].Key)
	assert.Contains(t, problems[0].Why, "line break")
	assert.Equal(t, "gkegpu:tlsCertificate", problems[1].Key)
	assert.NotContains(t, problems.Error(), "planted")
}
