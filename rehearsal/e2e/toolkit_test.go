// Package e2e tests the product on the local cloud. Tests run in the root of the checkout.
package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/proof"
	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// patience bounds one step of a test. It is far more than a step takes, even on a busy machine.
const patience = 10 * time.Minute

func TestMain(m *testing.M) {
	checkout, err := tools.Checkout()
	if err == nil {
		err = os.Chdir(checkout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// stack is a session whose helpers fail the test rather than return an error.
type stack struct{ *session.Session }

// start starts a session that ends with the test. After a failure its logs are kept.
func start(t *testing.T, stackFile string, options ...func(*session.Options)) stack {
	t.Helper()
	chosen := session.Options{StackFile: stackFile, Progress: t.Output()}
	for _, choose := range options {
		choose(&chosen)
	}
	s, err := session.Start(context.WithoutCancel(t.Context()), chosen)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the logs are in", s.Dir)
			assert.NoError(t, s.Stop())
			return
		}
		assert.NoError(t, s.Close())
	})
	return stack{s}
}

// startText is start for the text of a stack file.
func startText(t *testing.T, text string, options ...func(*session.Options)) stack {
	t.Helper()
	return start(t, writeTemp(t, "Pulumi.test.yaml", text), options...)
}

// startInWorld is startText with the text of a world file.
func startInWorld(t *testing.T, text, world string, options ...func(*session.Options)) stack {
	t.Helper()
	stackFile := writeTemp(t, "Pulumi.test.yaml", text)
	require.NoError(t, os.WriteFile(stackFile+".world.yaml", []byte(world), 0o600))
	return start(t, stackFile, options...)
}

func withWebhookDelay(delay time.Duration) func(*session.Options) {
	return func(options *session.Options) { options.WebhookDelay = delay }
}

func writeTemp(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// step returns the context for one step of a test.
func step(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	require.NoError(t, session.Eventually(step(t), check))
}

func (s stack) preview(t *testing.T, args ...string) session.Result {
	t.Helper()
	return succeed(t, s.Preview, args)
}

func (s stack) up(t *testing.T, args ...string) session.Result {
	t.Helper()
	return succeed(t, s.Up, args)
}

func (s stack) refresh(t *testing.T, args ...string) session.Result {
	t.Helper()
	return succeed(t, s.Refresh, args)
}

func (s stack) destroy(t *testing.T, args ...string) session.Result {
	t.Helper()
	return succeed(t, s.Destroy, args)
}

func (s stack) pulumi(t *testing.T, args ...string) string {
	t.Helper()
	return succeed(t, s.Pulumi, args)
}

func succeed[T any](t *testing.T, command func(context.Context, ...string) (T, error), args []string) T {
	t.Helper()
	result, err := command(step(t), args...)
	require.NoError(t, err)
	return result
}

// run returns the standard output of a command that runs in the session.
func (s stack) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := s.Run(step(t), name, args...)
	require.NoError(t, err)
	return output
}

func (s stack) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return s.run(t, "kubectl", args...)
}

func (s stack) kube(t *testing.T) *session.Kube {
	t.Helper()
	kube, err := s.Kube()
	require.NoError(t, err)
	return kube
}

func (s stack) set(t *testing.T, path string, value any) {
	t.Helper()
	require.NoError(t, s.Set(path, value))
}

func (s stack) unset(t *testing.T, path string) {
	t.Helper()
	require.NoError(t, s.Unset(path))
}

// output returns a stack output as text.
func (s stack) output(t *testing.T, name string) string {
	t.Helper()
	outputs, err := s.Outputs(step(t))
	require.NoError(t, err)
	require.Contains(t, outputs, name)
	return fmt.Sprint(outputs[name])
}

// prove requires each proof to apply to the stack as it is now, and to hold.
func (s stack) prove(t *testing.T, proofs ...proof.Proof) {
	t.Helper()
	report := s.rehearse(t, patience, proofs...)
	require.NoError(t, report.Err())
	require.Len(t, report.Outcomes, len(proofs), "a proof does not apply to this stack")
}

// refute requires a proof to fail, and returns why. A proof that waits for a condition gives up
// after the given time.
func (s stack) refute(t *testing.T, wait time.Duration, p proof.Proof) string {
	t.Helper()
	err := s.rehearse(t, wait, p).Err()
	require.Error(t, err, "it was proved that %s", p.Claim)
	return err.Error()
}

// failsWith is refute for a proof that waits for things to come right. Each try is cut short, and
// gets longer than the last, until one goes far enough to meet the fault.
func (s stack) failsWith(t *testing.T, p proof.Proof, reason string) {
	t.Helper()
	var wait time.Duration
	eventually(t, func() error {
		wait += 2 * time.Second
		if why := s.refute(t, wait, p); !strings.Contains(why, reason) {
			return fmt.Errorf("it failed for another reason: %s", why)
		}
		return nil
	})
}

// rehearse tests those of the proofs that apply. With proof.All() it is `rehearse run`.
func (s stack) rehearse(t *testing.T, limit time.Duration, proofs ...proof.Proof) *proof.Report {
	t.Helper()
	subject, err := proof.NewStack(s.Session)
	require.NoError(t, err)
	return subject.Rehearse(t.Context(), proofs, limit)
}
