package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/gkegpu/gkegpu/rehearsal/internal/gobuild"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

func build(ctx context.Context, program string, env []string, flags ...string) *exec.Cmd {
	cmd := gobuild.Command(ctx, ".", program, flags...)
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

// coldBuild gives each build an empty build cache. The modules are downloaded already.
func (b *bench) coldBuild(ctx context.Context) error {
	cold := func(name string, env []string, flags ...string) (usage, error) {
		dir := filepath.Join(b.dir, name)
		defer os.RemoveAll(dir)
		return measure(build(ctx, filepath.Join(dir, "program"), append(env, "GOCACHE="+dir), flags...))
	}
	overlay, err := b.helmOverlay()
	if err != nil {
		return err
	}
	ours, err := cold("ours", tools.GoEnv())
	if err != nil {
		return err
	}
	plain, err := cold("plain", []string{"GOFLAGS=-buildvcs=false"})
	if err != nil {
		return err
	}
	theirs, err := cold("theirs", []string{"GOFLAGS=-buildvcs=false"}, "-overlay", overlay)
	if err != nil {
		return err
	}
	const beside, memoryGoal = "the same program importing `helm/v3`, default flags", 4000
	compare("Cold build with make's flags, CPU time", ours.cpu, beside, theirs.cpu, 0.25)
	compare("Cold build with make's flags, peak memory", ours.memory, "the goal", memoryGoal, 1)
	compare("Cold build with default flags, CPU time", plain.cpu, beside, theirs.cpu, 0)
	compare("Cold build with default flags, peak memory", plain.memory, beside, theirs.memory, 0)
	return nil
}

// helmOverlay adds a file that imports the SDK's Helm package to the program.
func (b *bench) helmOverlay() (string, error) {
	file, err := b.write("helm.go", []byte(`package main
import _ "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/helm/v3"`))
	if err != nil {
		return "", err
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {"helm.go": file}})
	if err != nil {
		return "", err
	}
	return b.write("overlay.json", overlay)
}

// rebuild compares the build at the start of every preview with and without Pulumi.yaml's buildTarget.
func (b *bench) rebuild(ctx context.Context) error {
	kept, err := median(func() *exec.Cmd { return build(ctx, "bin/program", tools.GoEnv()) })
	if err != nil {
		return err
	}
	links := 0
	fresh, err := median(func() *exec.Cmd {
		links++
		return build(ctx, filepath.Join(b.dir, "program"+strconv.Itoa(links)), tools.GoEnv())
	})
	if err != nil {
		return err
	}
	compare("Build cost of a repeated preview", kept.wall, "a fresh link each time", fresh.wall, 0.1)

	// An up-to-date build still has to find and look at every source file.
	floor, err := median(func() *exec.Cmd { return build(ctx, "bin/program", tools.GoEnv(), "-n") })
	if err != nil {
		return err
	}
	compare("Its floor: `go build -n`, which runs nothing", floor.wall, "the same", fresh.wall, 0)
	return nil
}
