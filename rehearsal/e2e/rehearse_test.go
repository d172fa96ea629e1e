package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// invocation is one run of bin/rehearse, by a user who has a login, a kubeconfig and credentials.
type invocation struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	temp, home     string
}

func invoke(t *testing.T, args ...string) *invocation {
	t.Helper()
	// Short, since sockets go in it.
	temp, err := os.MkdirTemp("", "t")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(temp)) })
	i := &invocation{Cmd: exec.CommandContext(step(t), "bin/rehearse", args...), temp: temp, home: t.TempDir()}
	i.Cancel = func() error { return i.Process.Signal(os.Interrupt) }
	i.Stdout, i.Stderr = &i.stdout, &i.stderr
	i.Env = append(os.Environ(), "TMPDIR="+temp,
		"PULUMI_HOME="+i.home, "PULUMI_BACKEND_URL=file://"+i.home, "PULUMI_STACK=production",
		"KUBECONFIG="+filepath.Join(i.home, "kubeconfig"), "GOOGLE_APPLICATION_CREDENTIALS="+filepath.Join(i.home, "key.json"))
	require.NoError(t, i.Start())
	return i
}

func (i *invocation) requireStatus(t *testing.T, want int) {
	t.Helper()
	_ = i.Wait() // The status says more than the error.
	require.Equal(t, want, i.ProcessState.ExitCode(), "%s\n%s", &i.stdout, &i.stderr)
}

func (i *invocation) assertLeftNoFiles(t *testing.T) {
	t.Helper()
	for _, dir := range []string{i.temp, i.home} {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, entries, dir)
	}
}

func TestRehearseCommand(t *testing.T) {
	local(t, ".", "make", "build")

	t.Run("run proves the dev stack", func(t *testing.T) {
		before := readFile(t, devStack)
		run := invoke(t, "run", devStack)
		run.requireStatus(t, 0)
		for _, line := range []string{
			"2 Helm releases: jobset, kueue",
			"ok    the first preview listed everything that up created",
			"with Kueue's webhook answering 15s after its pod was Ready",
			"2 with GPUs on 1 GPU node",
			"ok    the real Kueue admits a job",
			"ok    a second preview shows no change",
			"nothing in the cloud, in a cluster or in the state",
			"the charts, controllers and webhooks of kueue v0.",
			"Google Cloud: the gcp and random plugins",
			"The rehearsal of Pulumi.dev.yaml passed",
		} {
			assert.Contains(t, run.stdout.String(), line)
		}
		assert.Contains(t, run.stderr.String(), "proving: one pulumi up succeeds")
		assert.Equal(t, before, readFile(t, devStack))
		run.assertLeftNoFiles(t)
	})

	t.Run("run exits 1 and keeps the logs when a proof fails", func(t *testing.T) {
		run := invoke(t, "run", devStack, "--patience", "1ms")
		run.requireStatus(t, 1)
		assert.Contains(t, run.stdout.String(), "FAIL  one pulumi up succeeds")
		_, logs, _ := strings.Cut(run.stderr.String(), "The logs are in ")
		assert.FileExists(t, filepath.Join(strings.TrimSpace(logs), "pulumi.log"))
	})

	t.Run("a bad stack file gets check's message, and nothing starts", func(t *testing.T) {
		bad := writeTemp(t, "Pulumi.bad.yaml", strings.Replace(readFile(t, devStack), "replicas: 2", "replicas: 3", 1))
		checked, err := exec.Command("bin/gkegpu", "check", bad).CombinedOutput()
		require.Error(t, err)
		for _, args := range [][]string{{"run", bad}, {"exec", bad, "--", "echo", "ran"}} {
			run := invoke(t, args...)
			run.requireStatus(t, 1)
			assert.Empty(t, run.stdout.String())
			assert.Contains(t, run.stderr.String(), "gkegpu:inference.models[0]")
			assert.Contains(t, string(checked), run.stderr.String())
			run.assertLeftNoFiles(t)
		}
	})

	t.Run("exec adds nothing to standard output, beside other sessions", func(t *testing.T) {
		preview := invoke(t, "exec", devStack, "--", "pulumi", "preview", "--json")
		edit := invoke(t, "exec", devStack, "--", "sh", "-c",
			`pulumi config set gcp:region europe-west4 && pulumi config get gcp:region && echo "$GOOGLE_APPLICATION_CREDENTIALS$(pwd -P)"; exit 7`)
		missing := invoke(t, "exec", devStack, "--", "no-such-command")

		preview.requireStatus(t, 0)
		var digest struct{ ChangeSummary map[string]int }
		require.NoError(t, json.Unmarshal(preview.stdout.Bytes(), &digest))
		assert.Positive(t, digest.ChangeSummary["create"])
		preview.assertLeftNoFiles(t)

		edit.requireStatus(t, 7)
		assert.Equal(t, "europe-west4\n"+local(t, ".", "sh", "-c", "pwd -P"), edit.stdout.String())
		assert.NoFileExists(t, "Pulumi.rehearsal.yaml")

		missing.requireStatus(t, 127)
		assert.Contains(t, missing.stderr.String(), "no-such-command")
	})

	for _, args := range [][]string{{"run", devStack}, {"exec", devStack, "--", "sh", "-c", "pulumi up --yes --skip-preview; sleep 600"}} {
		t.Run("an interrupted "+args[0]+" leaves no process", func(t *testing.T) {
			run := invoke(t, args...)
			var started map[int]string
			eventually(t, func() error {
				started = descendants(t, run.Process.Pid)
				if !strings.Contains(fmt.Sprint(started), "pulumi-resource") {
					return errors.New("the Kubernetes provider has not started")
				}
				if !strings.Contains(fmt.Sprint(started), "kube-scheduler") {
					return errors.New("the control plane has not started")
				}
				return nil
			})
			require.NoError(t, run.Process.Signal(syscall.SIGINT))
			_ = run.Wait()
			assert.False(t, run.ProcessState.Success())
			eventually(t, func() error {
				for pid, now := range processes(t) {
					if started[pid] == now.command {
						return fmt.Errorf("%s is still running", now.command)
					}
				}
				return nil
			})
			run.assertLeftNoFiles(t)
		})
	}
}

type process struct {
	parent  int
	command string
}

// processes lists the live processes, by id.
func processes(t *testing.T) map[int]process {
	t.Helper()
	files, err := filepath.Glob("/proc/[0-9]*/stat")
	require.NoError(t, err)
	all := map[int]process{}
	for _, file := range files {
		stat, _ := os.ReadFile(file) // The process may have gone.
		before, after, _ := strings.Cut(string(stat), ") ")
		id, command, _ := strings.Cut(before, " (")
		var state string
		var parent int
		if _, err := fmt.Sscan(after, &state, &parent); err == nil && state != "Z" {
			pid, _ := strconv.Atoi(id)
			all[pid] = process{parent, command}
		}
	}
	return all
}

// descendants gives the command of each process below one, by id.
func descendants(t *testing.T, ancestor int) map[int]string {
	all, found := processes(t), map[int]string{}
	for pid, p := range all {
		for parent := p.parent; parent != 0; parent = all[parent].parent {
			if parent == ancestor {
				found[pid] = p.command
			}
		}
	}
	return found
}
