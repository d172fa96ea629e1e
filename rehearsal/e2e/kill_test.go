package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/internal/seeds"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// The engine is killed twice on the way up and once on the way down.
func TestAKilledRunConvergesAfterRecovery(t *testing.T) {
	seeds.Each(t, 1, func(t *testing.T, source *rand.Rand) {
		s := startText(t, twoPools, func(options *session.Options) { options.Latency = 2 * time.Second })
		for range 2 {
			s.killAt(t, source, "up", s.preview(t).Changes())
			s.recover(t)
		}
		s.up(t)
		s.assertConverged(t)
		assert.Len(t, s.podsOn(t, "inference", "serve"), 1)

		s.killAt(t, source, "destroy", s.destroy(t, "--preview-only", "--skip-preview=false", "--yes=false").Changes())
		s.recover(t)
		s.destroy(t)
		assert.Empty(t, s.Cloud.Resources())
		left, err := s.Resources(step(t))
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

var beginsStep = regexp.MustCompile(`((?:gcp|kubernetes|random):\S+ \S+) (?:creating|updating|deleting)`)

// killAt kills the engine a moment after it begins one of the planned steps, chosen at random.
func (s stack) killAt(t *testing.T, source *rand.Rand, operation string, planned []session.Step) {
	t.Helper()
	planned = slices.DeleteFunc(planned, func(step session.Step) bool { return !step.State().Custom || strings.HasPrefix(step.Type, "pulumi:") })
	if len(planned) == 0 {
		return // the previous kill came after the last step
	}
	target, delay := 1+source.IntN(len(planned)), time.Duration(source.IntN(300))*time.Millisecond
	engine := s.Command(step(t), "pulumi", operation, "--yes", "--skip-preview", "--non-interactive", "--color", "never")
	output, err := engine.StdoutPipe()
	require.NoError(t, err)
	engine.Stderr = engine.Stdout
	require.NoError(t, engine.Start())
	var printed strings.Builder
	begun := map[string]bool{}
	for lines := bufio.NewScanner(io.TeeReader(output, &printed)); len(begun) < target && lines.Scan(); {
		if match := beginsStep.FindStringSubmatch(lines.Text()); match != nil {
			begun[match[1]] = true
		}
	}
	time.Sleep(delay)
	require.NoError(t, engine.Process.Kill())
	t.Logf("killed %s %s after step %d of %d began: %v", operation, delay, target, len(planned), engine.Wait())
	require.Len(t, begun, target, printed.String())
}

// recover follows docs/troubleshooting.md: release the lock, forget the pending creations, and
// import those of them that the cloud went on to finish.
func (s stack) recover(t *testing.T) {
	t.Helper()
	s.Cloud.Wait()
	s.pulumi(t, "cancel", "--yes")
	var state struct{ Deployment apitype.DeploymentV3 }
	require.NoError(t, json.Unmarshal([]byte(s.pulumi(t, "stack", "export")), &state))
	s.refresh(t, "--clear-pending-creates")
	for _, pending := range state.Deployment.PendingOperations {
		lost := pending.Resource
		t.Log("it was", pending.Type, session.Describe(lost.URN))
		for _, found := range s.Cloud.Resources() {
			if pending.Type == apitype.OperationTypeCreating && found.URN == string(lost.URN) {
				provider := lost.Provider[:strings.LastIndex(lost.Provider, "::")]
				s.pulumi(t, "import", string(lost.Type), lost.URN.Name(), found.ID, "--parent", string(lost.Parent), "--provider", provider,
					"--protect=false", "--generate-code=false", "--yes", "--skip-preview")
			}
		}
	}
}
