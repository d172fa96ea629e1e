package e2e

import (
	"encoding/pem"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// runIn is run in another directory than the project's.
func (s stack) runIn(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := s.Command(step(t), name, args...)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "PWD="+dir)
	output, err := tools.Output(cmd)
	require.NoError(t, err)
	return output
}

// unpackedArchive returns the folder that a user of `make dist` gets.
func unpackedArchive(t *testing.T) string {
	t.Helper()
	dist := t.TempDir()
	local(t, ".", "make", "dist", "DIST="+dist)
	local(t, dist, "tar", "-xzf", "gkegpu-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz")
	dir := filepath.Join(dist, "gkegpu")

	assert.Empty(t, local(t, dir, "find", ".", "-name", "*.go", "-o", "-name", "go.mod"), "there is nothing to compile")
	stackFiles, err := filepath.Glob(filepath.Join(dir, "stacks", "Pulumi.*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, stackFiles)
	for _, file := range append(stackFiles, devStack) {
		if !strings.HasSuffix(file, ".world.yaml") {
			local(t, dir, "bin/gkegpu", "check", file)
		}
	}
	return dir
}

// serveCheckout serves the checkout as it is now, as a git repository. Pulumi takes templates over
// HTTPS or SSH only.
func serveCheckout(t *testing.T) (url, certificateFile string) {
	t.Helper()
	root := t.TempDir()
	repository := filepath.Join(root, "platform", "gkegpu.git")
	local(t, ".", "git", "init", "--bare", "--initial-branch=main", repository)
	git := []string{"--git-dir=" + repository, "--work-tree=.", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"}
	local(t, ".", "git", append(git, "add", "--all")...)
	local(t, ".", "git", append(git, "commit", "--message=Template")...)

	program, err := exec.LookPath("git")
	require.NoError(t, err)
	server := httptest.NewTLSServer(&cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	})
	t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return server.URL + "/platform/gkegpu.git", writeTemp(t, "server.crt", string(certificate))
}

func TestPulumiNewFromAGitURL(t *testing.T) {
	url, certificateFile := serveCheckout(t)
	t.Setenv("SSL_CERT_FILE", certificateFile)
	s := start(t, devStack)
	project := t.TempDir()
	pulumi := func(args ...string) string { return s.runIn(t, project, "pulumi", args...) }

	pulumi("new", url, "--yes", "--name", "research-gpus", "--stack", "dev")
	pulumi("config", "set-all", "--path",
		"--plaintext", "gcp:project="+session.Project,
		"--plaintext", "gkegpu:cluster.authorizedNetworks[0]=203.0.113.0/24",
		"--plaintext", "gkegpu:chartSources.kueue="+s.Tools.Charts["kueue"],
		"--plaintext", "gkegpu:chartSources.jobset="+s.Tools.Charts["jobset"])
	pulumi("up", "--yes", "--skip-preview")

	assert.Contains(t, pulumi("stack", "output", "endpoint"), "http://127.")
	assert.Equal(t, "2", s.kubectl(t, "get", "-n", "inference", "deployment/vllm-chat", "-o", "jsonpath={.status.readyReplicas}"))
}
