package components_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARenameIsRefusedBeforeAnyCloudResourceIsReached(t *testing.T) {
	const unprotected = "gkegpu:cluster: {authorizedNetworks: [203.0.113.0/24], deletionProtection: false}\n"
	built := infrastructureOf(t, unprotected+
		"gkegpu:gpuPools: [{name: train, machineType: a3-highgpu-8g, zones: [us-central1-a], nodes: 2, deletionProtection: true}]")
	anchor := built.one(t, ":Stash", "cluster-name")
	assert.Equal(t, "test-project/us-central1/gkegpu-test", anchor.input("input"))
	assert.Equal(t, []string{"input"}, anchor.ReplaceOnChanges)
	assert.True(t, anchor.GetProtect(), "one protected pool is enough")
	for _, r := range built.registered {
		if strings.HasPrefix(r.Type, "gcp:") {
			assert.True(t, built.waitsFor(r, anchor), r.Name)
		}
	}

	assert.False(t, infrastructureOf(t, unprotected).one(t, ":Stash", "cluster-name").GetProtect())
}
