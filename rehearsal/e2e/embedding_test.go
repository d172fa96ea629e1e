package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gcp"
)

// clusterService is the running example, as its clients see it.
type clusterService struct{ url string }

// serviceAnswer is all the lines of one answer.
type serviceAnswer struct {
	Steps     []string
	Outputs   struct{ Kubeconfig, Endpoint, APIKey string }
	Destroyed bool
	Error     string
}

// startService runs the example in an empty directory, on the given copy of the program.
func startService(t *testing.T, s stack, programDir string) clusterService {
	t.Helper()
	program := filepath.Join(t.TempDir(), "service")
	local(t, ".", "go", "build", "-ldflags", "-w -s", "-o", program, "./examples/service")
	args := []string{"-listen", "127.0.0.1:0", "-program", programDir, "-project", session.Project, "-authorized-network", "203.0.113.0/24"}
	for name, chart := range s.Tools.Charts {
		args = append(args, "-chart", name+"="+chart)
	}
	cmd := s.Command(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return clusterService{strings.TrimSpace(strings.TrimPrefix(greeting, "listening on "))}
}

// ask calls onStep as each step arrives.
func (c clusterService) ask(ctx context.Context, method, team, body string, onStep func()) (serviceAnswer, error) {
	var answer serviceAnswer
	request, err := http.NewRequestWithContext(ctx, method, c.url+"/clusters/"+team, strings.NewReader(body))
	if err != nil {
		return answer, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(response.Body)
		return answer, fmt.Errorf("%s: %s", response.Status, why)
	}
	for lines := json.NewDecoder(response.Body); lines.More(); {
		line := struct {
			Step *struct{ Operation, Type string }
			*serviceAnswer
		}{serviceAnswer: &answer}
		if err := lines.Decode(&line); err != nil {
			return answer, err
		}
		if line.Step != nil {
			answer.Steps = append(answer.Steps, line.Step.Operation+" "+line.Step.Type)
			onStep()
		}
	}
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, ctx.Err()
}

// askTogether sends every team's request at once.
func (c clusterService) askTogether(t *testing.T, method string, bodies map[string]string) map[string]*serviceAnswer {
	t.Helper()
	answers := map[string]*serviceAnswer{}
	var clients sync.WaitGroup
	for team, body := range bodies {
		answer := new(serviceAnswer)
		answers[team] = answer
		clients.Go(func() {
			var err error
			*answer, err = c.ask(step(t), method, team, body, func() {})
			assert.NoError(t, err, team)
		})
	}
	clients.Wait()
	require.False(t, t.Failed())
	return answers
}

// TestServiceOnTheArchive tests the example and `make dist` together, since each needs a deployment.
func TestServiceOnTheArchive(t *testing.T) {
	const (
		training = `{"machineType": "a3-highgpu-2g", "zone": "us-central1-a", "batch": true, "nodes": %d}`
		serving  = `{"machineType": "a3-highgpu-1g", "zone": "us-central1-a", "model": "Qwen/Qwen3-8B", "nodes": 1}`
	)
	s := start(t, devStack)
	service := startService(t, s, unpackedArchive(t))
	kubectl := func(t *testing.T, answer *serviceAnswer, args ...string) string {
		return s.kubectl(t, append(args, "--kubeconfig", writeTemp(t, "kubeconfig", answer.Outputs.Kubeconfig))...)
	}

	t.Run("a mistake is refused before the engine starts", func(t *testing.T) {
		_, err := service.ask(step(t), http.MethodPut, "red", strings.Replace(serving, "highgpu", "hihggpu", 1), nil)
		assert.ErrorContains(t, err, `400 Bad Request: gkegpu:gpuPools[0].machineType = "a3-hihggpu-1g"`)
		assert.Empty(t, s.Cloud.Operations())
	})
	t.Run("hanging up cancels an update", func(t *testing.T) {
		ctx, hangUp := context.WithCancel(step(t))
		_, err := service.ask(ctx, http.MethodPut, "red", fmt.Sprintf(training, 1), hangUp)
		require.ErrorIs(t, err, context.Canceled)
		eventually(t, func() error {
			// An empty request is refused as bad, but only once the team's update has ended.
			if _, err := service.ask(step(t), http.MethodPut, "red", "", nil); !strings.HasPrefix(err.Error(), "400") {
				return err
			}
			return nil
		})
		assert.Contains(t, s.pulumi(t, "stack", "history", "--json", "--stack", "team-red"), `"result": "failed"`)
	})
	t.Run("two stacks at once", func(t *testing.T) {
		answers := service.askTogether(t, http.MethodPut, map[string]string{"red": fmt.Sprintf(training, 1), "blue": serving})
		red, blue := answers["red"], answers["blue"]
		assert.Contains(t, red.Steps, "create kubernetes:helm.sh/v3:Release")
		assert.Empty(t, red.Outputs.Endpoint)
		assert.Regexp(t, `^http://127\.`, blue.Outputs.Endpoint)
		assert.NotEmpty(t, blue.Outputs.APIKey)
		assert.Contains(t, kubectl(t, red, "get", "nodes"), "gkegpu-team-red")
		assert.Contains(t, kubectl(t, blue, "get", "pods", "-n", "inference"), "vllm-chat")
	})
	t.Run("growing updates the pool and its quota", func(t *testing.T) {
		red := service.askTogether(t, http.MethodPut, map[string]string{"red": fmt.Sprintf(training, 3)})["red"]
		assert.Contains(t, red.Steps, "update "+gcp.TypeNodePool)
		assert.False(t, slices.ContainsFunc(red.Steps, func(step string) bool { return !strings.HasPrefix(step, "update ") }), red.Steps)
		assert.Equal(t, "6", kubectl(t, red, "get", "clusterqueue/gpu", "-o", `jsonpath={..resources[?(@.name=="nvidia.com/gpu")].nominalQuota}`))
	})
	t.Run("destroying leaves nothing", func(t *testing.T) {
		for team, answer := range service.askTogether(t, http.MethodDelete, map[string]string{"red": "", "blue": ""}) {
			assert.True(t, answer.Destroyed, team)
		}
		assert.Empty(t, s.Cloud.Resources())
		assert.NotContains(t, s.pulumi(t, "stack", "ls"), "blue")
	})
}

// TestInlineProgramAsASeparateModule builds the example as an importer would, and runs it.
func TestInlineProgramAsASeparateModule(t *testing.T) {
	s := start(t, devStack)
	module := t.TempDir()
	require.NoError(t, os.CopyFS(module, os.DirFS("examples/inline")))
	require.NoError(t, os.WriteFile(filepath.Join(module, "go.sum"), []byte(readFile(t, "go.sum")), 0o600))
	local(t, module, "go", "mod", "init", "example.com/importer")
	local(t, module, "go", "mod", "edit", "-require=github.com/gkegpu/gkegpu@v0.0.0", "-replace=github.com/gkegpu/gkegpu="+s.ProjectDir)
	local(t, module, "go", "build", "-mod=mod", "-ldflags", "-w -s", "-o", "inline")
	required := readFile(t, filepath.Join(module, "go.mod"))
	require.Contains(t, required, "github.com/pulumi/pulumi-gcp/sdk/v7")
	for _, ofRehearsal := range []string{"gkegpu/rehearsal", "gateway-api", "controller-runtime", "go-openai"} {
		assert.NotContains(t, required, ofRehearsal)
	}

	_, err := s.Run(step(t), filepath.Join(module, "inline"), "-project", session.Project, "-authorized-network", "everywhere")
	require.ErrorContains(t, err, `gkegpu:cluster.authorizedNetworks[0] = "everywhere"`)

	args := []string{"-project", session.Project, "-authorized-network", "203.0.113.0/24"}
	assert.Contains(t, s.runIn(t, t.TempDir(), filepath.Join(module, "inline"), args...), "get-credentials gkegpu-notebooks")
	assert.Equal(t, "gpu", s.kubectl(t, "get", "configmap/notebook-pool", "-o", "jsonpath={.data.nodePool}"))
	assert.Contains(t, fmt.Sprint(s.Cloud.Resources()), "firewalls/office-to-notebooks")

	s.runIn(t, t.TempDir(), filepath.Join(module, "inline"), append(args, "-destroy")...)
	assert.Empty(t, s.Cloud.Resources())
}
