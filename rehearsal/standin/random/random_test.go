package random

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
)

func create(t *testing.T, token string, inputs bridge.Properties) (bridge.Properties, error) {
	message, err := bridge.Encode(inputs)
	require.NoError(t, err)
	created, err := NewProviderServer().Create(t.Context(), &pulumirpc.CreateRequest{Urn: "urn:pulumi:s::p::" + token + "::r", Properties: message})
	return created.GetProperties().AsMap(), err
}

func TestValuesFollowTheirInputsAndDiffer(t *testing.T) {
	first, err := create(t, typeString, bridge.Properties{"length": 30, "special": false, "upper": false, "minNumeric": 29})
	require.NoError(t, err)
	assert.Regexp(t, `^\d*[a-z]?\d*$`, first["result"])
	assert.Len(t, first["result"], 30)

	first, err = create(t, typeID, bridge.Properties{"byteLength": 8, "prefix": "ring-"})
	require.NoError(t, err)
	second, err := create(t, typeID, bridge.Properties{"byteLength": 8, "prefix": "ring-"})
	require.NoError(t, err)
	assert.Regexp(t, `^ring-[0-9a-f]{16}$`, first["hex"])
	assert.NotEqual(t, first["hex"], second["hex"])
}

func TestAPasswordIsSecret(t *testing.T) {
	outputs, err := create(t, typePassword, bridge.Properties{"length": 8})
	require.NoError(t, err)
	assert.Equal(t, bridge.Secret(bridge.Get(outputs, "result.value")), outputs["result"])
}

func TestBadInputIsRefused(t *testing.T) {
	_, err := create(t, typeString, bridge.Properties{"length": 2, "minLower": 3})
	require.ErrorContains(t, err, "cover the minimum counts")
	_, err = create(t, "random:index/randomPet:RandomPet", bridge.Properties{})
	assert.ErrorContains(t, err, "does not know the type")
}
