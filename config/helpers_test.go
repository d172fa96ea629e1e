package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

// stackFrom parses a stack named test from its top-level keys, written at the left margin. The
// project and region are added, and a cluster section if there is none.
func stackFrom(t *testing.T, settings string) *config.Stack {
	t.Helper()
	if !strings.Contains(settings, "gkegpu:cluster") {
		settings += "\ngkegpu:cluster: {authorizedNetworks: [203.0.113.0/24]}"
	}
	settings = "\n" + settings + "\ngcp:project: test-project\ngcp:region: us-central1"
	stack, err := config.Parse("Pulumi.test.yaml", []byte("config:"+strings.ReplaceAll(settings, "\n", "\n  ")))
	require.NoError(t, err)
	return stack
}

func planFrom(t *testing.T, settings string) *config.Plan {
	t.Helper()
	plan, err := stackFrom(t, settings).Resolve()
	require.NoError(t, err)
	return plan
}

func problemsOf(t *testing.T, stack *config.Stack) config.Problems {
	t.Helper()
	_, err := stack.Resolve()
	var problems config.Problems
	require.ErrorAs(t, err, &problems)
	return problems
}

// assertRefused expects exactly one problem, at key, whose message holds each of the words.
func assertRefused(t *testing.T, settings, key string, words ...string) {
	t.Helper()
	problems := problemsOf(t, stackFrom(t, settings))
	require.Len(t, problems, 1, problems.Error())
	assert.Equal(t, key, problems[0].Key)
	assert.NotEmpty(t, problems[0].Fix)
	for _, word := range words {
		assert.Contains(t, problems[0].String(), word)
	}
}
