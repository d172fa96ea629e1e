package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func importsOf(t *testing.T, pkg string) string {
	t.Helper()
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
	require.NoError(t, err)
	require.Contains(t, string(imports), "gkegpu/config")
	return string(imports)
}

// The SDKs take minutes and gigabytes to compile, and check must build in seconds.
func TestCheckImportsNoPulumiSDK(t *testing.T) {
	assert.NotContains(t, importsOf(t, "."), "github.com/pulumi/")
}

// Any of these would multiply the time of a user's first build.
func TestTheProgramImportsNoneOfTheLargestPackages(t *testing.T) {
	imports := importsOf(t, "../..")
	for _, large := range []string{
		"pulumi-kubernetes/sdk/v4/go/kubernetes/core", "pulumi-kubernetes/sdk/v4/go/kubernetes/helm", "pulumi-gcp/sdk/v9",
		"k8s.io/client-go/kubernetes", "helm.sh/",
	} {
		assert.NotContains(t, imports, large)
	}
}
