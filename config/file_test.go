package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gkegpu/gkegpu/config"
)

const cleanFile = `config:
  gcp:project: test-project
  gcp:region: us-central1
  gkegpu:labels:
    cost-centre: "1234"
  gkegpu:cluster:
    authorizedNetworks: [203.0.113.0/24]
    deletionProtection: false
  gkegpu:gpuPools:
    - name: one
      machineType: g2-standard-8
      zones: [us-central1-a]
      nodes: 2
    - name: two
      machineType: g2-standard-8
      zones: [us-central1-a]
      nodes: 2
`

func edited(t *testing.T, pairs ...string) string {
	t.Helper()
	text := cleanFile
	for i := 0; i < len(pairs); i += 2 {
		require.Contains(t, text, pairs[i])
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

// resolveText is check without the printing.
func resolveText(text string) (*config.Plan, error) {
	stack, err := config.Parse("Pulumi.test.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return stack.Resolve()
}

func valuesOf(t *testing.T, text string) map[string]config.Value {
	t.Helper()
	stack, err := config.Parse("Pulumi.test.yaml", []byte(text))
	require.NoError(t, err)
	_, err = stack.Resolve()
	require.NoError(t, err)
	values, err := stack.Values()
	require.NoError(t, err)
	return values
}

func TestFilesAsPeopleWriteThemReadLikeTheCleanOne(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanFile)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"CRLF":                 strings.ReplaceAll(cleanFile, "\n", "\r\n"),
		"byte order mark":      "\ufeff" + cleanFile,
		"UTF-16":               utf16,
		"comments":             "# a title\n" + strings.ReplaceAll(cleanFile, "\n", " # a note\n\n"),
		"document markers":     "---\n" + cleanFile + "---\n# nothing more\n",
		"quoted number":        edited(t, "nodes: 2", `nodes: "2"`),
		"number with a point":  edited(t, "nodes: 2", "nodes: 2.0"),
		"quoted boolean":       edited(t, "false", `"false"`),
		"capital boolean":      edited(t, "false", "False"),
		"number as a label":    edited(t, `"1234"`, "1234"),
		"no namespace":         edited(t, "gkegpu:cluster", "cluster"),
		"blank key":            edited(t, "nodes: 2", "nodes: 2\n      taints:"),
		"Pulumi's own entries": "encryptionsalt: v1:abc\n" + edited(t, "  gcp:region", "  gcp:zone: us-central1-a\n  gcp:region"),
		"section as JSON text": edited(t, "\n    cost-centre: \"1234\"", ` '{"cost-centre": "1234"}'`),
		"anchors": "shared: &pool {machineType: g2-standard-8, zones: [us-central1-a], nodes: 9}\n" +
			strings.ReplaceAll(cleanFile, "machineType: g2-standard-8\n      zones: [us-central1-a]", "<<: *pool"),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, valuesOf(t, cleanFile), valuesOf(t, text)) })
	}
}

func TestMistakesNameTheirLineKeyAndFix(t *testing.T) {
	for _, c := range []struct {
		name, text string
		line       int
		key, says  string
	}{
		{"misspelt key", edited(t, "machineType", "machine_type"), 11, "gkegpu:gpuPools[0].machine_type", `did you mean "machineType"?`},
		{"misspelt section", edited(t, "gkegpu:labels", "gkegpu:lables"), 4, "gkegpu:lables", `did you mean "gkegpu:labels"?`},
		{"misspelt namespace", edited(t, "gkegpu:labels", "gke-gpu:labels"), 4, "gke-gpu:labels", `did you mean "gkegpu:labels"?`},
		{"misspelt value", edited(t, "nodes: 2", "nodes: 2\n      capacity: Spot"), 14, "gkegpu:gpuPools[0].capacity", `did you mean "spot"?`},
		{"missing key", edited(t, "      zones: [us-central1-a]\n", ""), 10, "gkegpu:gpuPools[0].zones", "required"},
		{"outside config", cleanFile + "gkegpu:inference: {}\n", 18, "gkegpu:inference", "indent it"},
		{"with and without namespace", cleanFile + "  labels: {}\n", 4, "gkegpu:labels", "set twice"},
		{"repeated key", edited(t, "nodes: 2", "nodes: 2\n      nodes: 3"), 14, "", "already defined"},
		{"second document", cleanFile + "---\nconfig: {}\n", 18, "", "ignores everything after"},
		{"tab", edited(t, "    deletion", "\tdeletion"), 8, "", "tab"},
		{"no-break space", edited(t, "nodes: 2", "nodes:\u00a02"), 13, "", "no-break space"},
		{"Markdown fence", "```yaml\n" + cleanFile + "```\n", 1, "", "Markdown fence"},
		{"value for a list", edited(t, "[us-central1-a]", "us-central1-a"), 12, "gkegpu:gpuPools[0].zones", "write [us-central1-a]"},
		{"list for a section", edited(t, "cost-centre:", "- cost-centre:"), 4, "gkegpu:labels", "without a leading hyphen"},
		{"octal count", edited(t, "nodes: 2", "nodes: 010"), 13, "gkegpu:gpuPools[0].nodes", "leading zero"},
		{"fraction", edited(t, "nodes: 2", "nodes: 2.5"), 13, "gkegpu:gpuPools[0].nodes", "whole number"},
		{"huge count", edited(t, "nodes: 2", "nodes: 99999999999999999999"), 13, "gkegpu:gpuPools[0].nodes", "too large"},
		{"no for false", edited(t, "false", "no"), 8, "gkegpu:cluster.deletionProtection", "write true or false"},
		{"text that YAML respells", edited(t, `"1234"`, "007"), 5, "gkegpu:labels.cost-centre", "reaches the program as 7"},
		{"unquoted version", edited(t, `"1234"`, "1.30"), 5, "gkegpu:labels.cost-centre", "put it in quotes"},
		{"nested secret", edited(t, `"1234"`, "{secure: v1:abc}"), 5, "gkegpu:labels.cost-centre", "without --secret"},
		{"zone for a region", edited(t, "us-central1\n", "us-central1-a\n"), 3, "gcp:region", "without a zone's letter"},
		{"project's name", edited(t, "test-project", "My Project"), 2, "gcp:project", "not the project's name"},
		{"capital in a label", edited(t, `"1234"`, "Research"), 5, "gkegpu:labels.cost-centre", "lower-case"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := resolveText(c.text)
			var problems config.Problems
			require.ErrorAs(t, err, &problems)
			require.Len(t, problems, 1, problems.Error())
			assert.Equal(t, c.key, problems[0].Key)
			assert.Contains(t, err.Error(), fmt.Sprintf("Pulumi.test.yaml:%d: ", c.line))
			assert.Contains(t, err.Error(), c.says)
		})
	}
}

func TestAllProblemsComeAtOnceInFileOrder(t *testing.T) {
	_, err := resolveText(edited(t, `"1234"`, "Research", "203.0.113.0/24", "everyone", "name: one", "name: One", "nodes: 2\n    - ", "nodes: 2\n      colour: red\n    - "))
	var problems config.Problems
	require.ErrorAs(t, err, &problems)
	var keys []string
	for _, problem := range problems {
		keys = append(keys, problem.Key)
	}
	assert.Equal(t, []string{
		"gkegpu:labels.cost-centre", "gkegpu:cluster.authorizedNetworks[0]", "gkegpu:gpuPools[0].name", "gkegpu:gpuPools[0].colour",
	}, keys)
}

func TestASecretInClearTextIsRefusedWithoutBeingQuoted(t *testing.T) {
	_, err := resolveText(cleanFile + "  gkegpu:huggingFaceToken: hf_planted\n")
	require.ErrorContains(t, err, "pulumi config set --secret gkegpu:huggingFaceToken")
	assert.NotContains(t, err.Error(), "planted")

	_, err = resolveText(cleanFile + "  gkegpu:huggingfaceToken: hf_planted\n")
	require.ErrorContains(t, err, `did you mean "gkegpu:huggingFaceToken"?`)
	assert.NotContains(t, err.Error(), "planted")

	_, err = resolveText(cleanFile + "  gkegpu:huggingFaceToken: {secure: v1:abc}\n")
	require.NoError(t, err)
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	bomb := "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for says, text := range map[string]string{
		"at most 1 MiB":      cleanFile + strings.Repeat("# padding\n", 110_000),
		"pass a program 120": edited(t, `"1234"`, strings.Repeat("x", 130<<10)),
		"excessive aliasing": bomb + cleanFile,
		"contains itself":    "x-loop: &loop [*loop]\n" + cleanFile,
		"no config: section": "",
	} {
		_, err := resolveText(text)
		assert.ErrorContains(t, err, says)
	}
}

func TestReadFileNamesTheStackOrTheMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Pulumi.prod.eu.yaml")
	_, err := config.ReadFile(path)
	require.ErrorContains(t, err, path+": no such file")

	require.NoError(t, os.WriteFile(path, []byte(cleanFile), 0o600))
	stack, err := config.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "prod.eu", stack.Name)
}
