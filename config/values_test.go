package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

func engineValues(labels string) map[string]config.Value {
	return map[string]config.Value{
		"gcp:project":                      {Value: "test-project"},
		"gcp:region":                       {Value: "us-central1"},
		"gkegpu:cluster":                   {Value: `{"authorizedNetworks":["203.0.113.0/24"]}`},
		"gkegpu:labels":                    {Value: labels},
		"pulumi:disable-default-providers": {Value: `["kubernetes"]`},
	}
}

func TestEngineValuesKeepTheirMeaning(t *testing.T) {
	plan, err := config.FromValues("test", engineValues(`{"id":1234,"on":true,"since":"2027-06-01 00:00:00 +0000 UTC"}`), "").Resolve()
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"id": "1234", "on": "true", "since": "2027-06-01"}, plan.Labels)

	problems := problemsOf(t, config.FromValues("test", engineValues(`{"version":1.3}`), ""))
	assert.Equal(t, "gkegpu:labels.version", problems[0].Key)
	assert.Equal(t, "put it in quotes", problems[0].Fix)
}

func TestTheStackFileGivesLinesAndSpellingOnlyWhenTheEngineLoadedIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Pulumi.test.yaml")
	require.NoError(t, os.WriteFile(path, []byte("config:\n  gcp:region: us-central1\n  labels: {agent: 007}\n"), 0o600))

	problems := problemsOf(t, config.FromValues("test", engineValues(`{"agent":7}`), path))
	assert.Contains(t, problems.Error(), path+`:3: gkegpu:labels.agent = "007"`)

	plan, err := config.FromValues("test", engineValues(`{"agent":8}`), path).Resolve()
	require.NoError(t, err)
	assert.Equal(t, "8", plan.Labels["agent"])
}

func TestSecretsTravelAsSecrets(t *testing.T) {
	values := engineValues("{}")
	values["gkegpu:huggingFaceToken"] = config.Value{Value: "hf_planted", Secret: true}
	stack := config.FromValues("test", values, "")
	assert.EqualValues(t, "hf_planted", stack.HuggingFaceToken)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", stack, stack, stack), "planted")

	sent, err := stack.Values()
	require.NoError(t, err)
	assert.Equal(t, values["gkegpu:huggingFaceToken"], sent["gkegpu:huggingFaceToken"])

	values["gkegpu:labels"] = config.Value{Value: `{"token":"planted"}`, Secret: true}
	problems := problemsOf(t, config.FromValues("test", values, ""))
	assert.Equal(t, "gkegpu:labels", problems[0].Key)
	assert.NotContains(t, problems.Error(), "planted")
}

func TestAPlanWrittenByHandIsRefused(t *testing.T) {
	require.ErrorContains(t, config.NetworkPlan{}.Resolved(), "Resolve")
	require.NoError(t, planFrom(t, "").Network.Resolved())
}
