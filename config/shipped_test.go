package config_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/gkegpu/gkegpu/config"
)

// textsOf reads the files of the checkout that match the patterns, by path.
func textsOf(tb testing.TB, patterns ...string) map[string]string {
	tb.Helper()
	checkout, texts := os.DirFS(".."), map[string]string{}
	for _, pattern := range patterns {
		paths, err := fs.Glob(checkout, pattern)
		require.NoError(tb, err)
		require.NotEmpty(tb, paths, pattern)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".world.yaml") }) {
			text, err := fs.ReadFile(checkout, path)
			require.NoError(tb, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func shippedStacks(tb testing.TB) map[string]string {
	tb.Helper()
	return textsOf(tb, "Pulumi.dev.yaml", "stacks/Pulumi.*.yaml")
}

func TestShippedStacksPassWithPlaceholdersAndOnlyDevIsUnprotected(t *testing.T) {
	for path, text := range shippedStacks(t) {
		plan, err := resolveText(text)
		require.NoError(t, err, path)
		assert.Contains(t, plan.Placeholders.Error(), config.PlaceholderProject, path)
		assert.Equal(t, path != "Pulumi.dev.yaml", plan.Cluster.Protected, path)
	}
}

func TestShippedStacksGiveTheSamePlanThroughTheEngine(t *testing.T) {
	for path, text := range shippedStacks(t) {
		want, err := resolveText(text)
		require.NoError(t, err, path)
		have, err := config.FromValues("test", valuesOf(t, text), "").Resolve()
		require.NoError(t, err, path)
		assert.Equal(t, want.Summary(), have.Summary(), path)
		assert.Equal(t, want.Cluster.Pools(), have.Cluster.Pools(), path)
		assert.Equal(t, want.Inference.Objects, have.Inference.Objects, path)
	}
}

func TestEveryKeyOfTheShippedStacksIsRefusedWhenMisspelt(t *testing.T) {
	// Under these the user chooses the keys.
	free := []string{"gkegpu:labels", "labels", "vars", "values", "env", "annotations", "nodeSelector", "affinity", "objectives", "adapters"}
	for path, text := range shippedStacks(t) {
		var root yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(text), &root))
		var misspell func(node *yaml.Node)
		misspell = func(node *yaml.Node) {
			for i, child := range node.Content {
				if node.Kind != yaml.MappingNode || i%2 == 1 && !slices.Contains(free, node.Content[i-1].Value) {
					misspell(child)
				} else if name := child.Value; i%2 == 0 {
					child.Value += "x"
					changed, err := yaml.Marshal(&root)
					require.NoError(t, err)
					child.Value = name
					_, err = resolveText(string(changed))
					assert.ErrorContains(t, err, name, path)
				}
			}
		}
		misspell(&root)
	}
}

var stackSample = regexp.MustCompile("(?ms)^```yaml\n((?:#[^\n]*\n)*config:\n.*?)^```")

// A sample may leave out the keys that every stack has.
func TestStackSamplesInTheDocsPass(t *testing.T) {
	samples := 0
	for path, page := range textsOf(t, "*.md", "docs/*.md") {
		for _, sample := range stackSample.FindAllStringSubmatch(page, -1) {
			text := sample[1]
			for key, value := range map[string]string{
				"gcp:project": "test-project", "gcp:region": "us-central1", "gkegpu:cluster": "{authorizedNetworks: [203.0.113.0/24]}",
			} {
				if !strings.Contains(text, key+":") {
					text += "  " + key + ": " + value + "\n"
				}
			}
			_, err := resolveText(text)
			assert.NoError(t, err, "%s:\n%s", path, sample[1])
			samples++
		}
	}
	assert.Positive(t, samples)
}

func FuzzStackFile(f *testing.F) {
	for _, text := range shippedStacks(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := resolveText(text)
		if err == nil {
			return
		}
		var problems config.Problems
		require.ErrorAs(t, err, &problems)
		for _, problem := range problems {
			assert.NotEmpty(t, problem.File, problem)
			assert.NotEmpty(t, problem.Why, problem)
			assert.NotEmpty(t, problem.Fix, problem)
		}
	})
}
