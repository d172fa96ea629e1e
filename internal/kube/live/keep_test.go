package live

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/manifests"
)

func TestOnlyCRDsAndAggregatedRolesAreMarkedAsKept(t *testing.T) {
	const header = "---\n# Source: chart/templates/a.yaml\n"
	marked, err := withKeepPolicy(
		header + "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: crd}\nspec: {maximum: 2147483647}\n" +
			header + "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: aggregated}\naggregationRule: {}\n" +
			header + "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: plain}\n" +
			header + "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: text}\ndata:\n  a: |\n    ---\n    kind: CustomResourceDefinition\n")
	require.NoError(t, err)
	objects, err := manifests.Decode("record", []byte(marked))
	require.NoError(t, err)
	policies := map[string]string{}
	for _, object := range objects {
		policies[object.GetName()] = object.GetAnnotations()[manifests.HelmPolicy]
	}
	assert.Equal(t, map[string]string{"crd": "keep", "aggregated": "keep", "plain": "", "text": ""}, policies)
	assert.Contains(t, marked, "2147483647")

	again, err := withKeepPolicy(marked)
	require.NoError(t, err)
	assert.Equal(t, marked, again)
}
