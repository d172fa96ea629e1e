package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/rehearsal/proof"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

func TestTheStackWithEveryAddon(t *testing.T) {
	report := start(t, "stacks/Pulumi.addons.yaml").rehearse(t, patience, proof.All()...)
	require.NoError(t, report.Err())
	_, standIns, _ := strings.Cut(report.String(), "Stand-ins")
	for _, chart := range []string{"cert-manager", "external-dns", "external-secrets", "istiod", "cilium"} {
		assert.Contains(t, standIns, chart)
	}
}

// These charts have no schema, so Helm would ignore a key that they do not read.
func TestOurValuesAreKeysOfTheRealCharts(t *testing.T) {
	set, err := tools.Find(t.Context(), t.Output())
	require.NoError(t, err)
	stack, err := config.Parse("Pulumi.test.yaml", []byte(`config:
  gcp:project: test-project
  gcp:region: us-central1
  gkegpu:cluster: {authorizedNetworks: [203.0.113.0/24]}
  gkegpu:workloads: {kueue: {replicas: 2}, leaderWorkerSet: {enabled: true}}`))
	require.NoError(t, err)
	plan, err := stack.Resolve()
	require.NoError(t, err)
	require.Len(t, plan.Workloads.Charts, len(set.Charts))
	for _, chart := range plan.Workloads.Charts {
		defaults, err := manifests.DecodeValues(chart.Name, []byte(readFile(t, filepath.Join(set.Charts[chart.Name], "values.yaml"))))
		require.NoError(t, err)
		assert.Empty(t, unknownKeys(chart.Values, defaults), chart.Name)
		minor := strings.TrimPrefix(strings.TrimSuffix(chart.Version, filepath.Ext(chart.Version)), "v")
		assert.Contains(t, readFile(t, filepath.Join(set.Charts[chart.Name], "Chart.yaml")), minor+".")
	}
}

func unknownKeys(values, defaults map[string]any) []string {
	var unknown []string
	for name, value := range values {
		below, known := defaults[name]
		if !known {
			unknown = append(unknown, name)
		}
		if nested, ok := value.(map[string]any); ok && name != "resources" { // which charts pass on whole
			nestedDefaults, _ := below.(map[string]any)
			unknown = append(unknown, unknownKeys(nested, nestedDefaults)...)
		}
	}
	return unknown
}
