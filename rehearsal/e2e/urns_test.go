package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/standin/engine"
)

const urnLists = "rehearsal/e2e/testdata/urns"

var updateURNs = flag.Bool("update", false, "rewrite the lists of URNs")

// A URN that disappears is a resource that Pulumi deletes from users' stacks, and so is a cloud
// resource whose name changes.
func TestShippedStacksKeepTheirURNs(t *testing.T) {
	program, err := session.BuildProgram(step(t))
	require.NoError(t, err)
	if *updateURNs {
		require.NoError(t, os.RemoveAll(urnLists))
		require.NoError(t, os.MkdirAll(urnLists, 0o750))
	}
	for _, stackFile := range session.ShippedStacks() {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(stackFile), "Pulumi."), ".yaml")
		t.Run(name, func(t *testing.T) {
			deployment, err := program.Register(step(t), stackFile)
			require.NoError(t, err)
			list, now := filepath.Join(urnLists, name+".txt"), identities(deployment)
			if *updateURNs {
				require.NoError(t, os.WriteFile(list, []byte(now), 0o600))
			}
			committed, err := os.ReadFile(list)
			require.NoError(t, err)
			assert.Equal(t, string(committed), now, "Give a renamed resource an alias and keep its cloud name. "+
				"Then record the change: go -C rehearsal test ./e2e -run KeepTheirURNs -update")
		})
	}
}

// identities has a line for each resource: its URN and its cloud name.
func identities(deployment engine.Deployment) string {
	var lines []string
	for _, registered := range deployment.Resources {
		line := shortURN(registered.URN)
		token := registered.URN.Type()
		// A key ring's name has a random part.
		if token.Package() == "gcp" && token.Name() != "KeyRing" {
			for _, key := range []string{"name", "accountId"} {
				if name, ok := registered.Inputs[key]; ok {
					line += fmt.Sprint(" = ", name)
				}
			}
		}
		lines = append(lines, line+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// shortURN leaves out the stack and the project.
func shortURN(urn resource.URN) string {
	return string(urn.QualifiedType()) + resource.URNNameDelimiter + urn.Name()
}

// assertURNsAreListed holds a list, which the engine stand-in made, against the real engine's state.
func (s stack) assertURNsAreListed(t *testing.T, name string) {
	t.Helper()
	var listed, recorded []string
	for line := range strings.Lines(readFile(t, filepath.Join(urnLists, name+".txt"))) {
		urn, _, _ := strings.Cut(strings.TrimSpace(line), " = ")
		listed = append(listed, urn)
	}
	resources, err := s.Resources(step(t))
	require.NoError(t, err)
	for _, found := range resources {
		if isDefaultProvider := found.Type.Module() == "pulumi:providers" && strings.HasPrefix(found.URN.Name(), "default"); !isDefaultProvider {
			recorded = append(recorded, shortURN(found.URN))
		}
	}
	assert.ElementsMatch(t, listed, recorded)
}
