package e2e

import (
	"encoding/json"
	"encoding/pem"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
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
	for _, file := range session.ShippedStacks() {
		local(t, dir, "bin/gkegpu", "check", file)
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

// TestPulumiNewThenTheReadmesDeployment takes a new project through the README's steps, as written.
func TestPulumiNewThenTheReadmesDeployment(t *testing.T) {
	url, certificateFile := serveCheckout(t)
	t.Setenv("SSL_CERT_FILE", certificateFile)
	s := startText(t, strings.Replace(readFile(t, devStack), config.PlaceholderProject, "my-project", 1))
	project := t.TempDir()

	s.runIn(t, project, "pulumi", "new", url, "--yes", "--name", "research-gpus", "--stack", "mirror")
	// The charts' mirror becomes the project's default.
	charts, err := json.Marshal(s.Tools.Charts)
	require.NoError(t, err)
	projectFile := filepath.Join(project, "Pulumi.yaml")
	withMirror := strings.Replace(readFile(t, projectFile), "\nconfig:\n", "\nconfig:\n  gkegpu:chartSources: {value: "+string(charts)+"}\n", 1)
	require.NoError(t, os.WriteFile(projectFile, []byte(withMirror), 0o600))

	blocks := shellBlocks(t, "README.md")
	deployment := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "pulumi up") })
	require.NotEqual(t, -1, deployment, "the README has no deployment")
	output := s.runIn(t, project, "env", "PULUMI_SKIP_CONFIRMATIONS=true", "sh", "-ec", blocks[deployment])

	assert.Regexp(t, `Deployment inference:inference/vllm-chat +created`, output)
	assert.Regexp(t, `(?m)^curl .*/v1/chat/completions`, output)
	assert.Contains(t, readFile(t, filepath.Join(project, "kubeconfig")), "gke-gcloud-auth-plugin")
	assert.Empty(t, s.Cloud.Resources())
}
