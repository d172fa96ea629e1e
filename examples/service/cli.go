package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
)

// patientCLI lets a cancelled update finish the steps that it has begun. The SDK's own command
// kills pulumi after ten seconds, which would leave the stack locked, and a cluster that was being
// created out of the state.
type patientCLI struct{ auto.PulumiCommand }

// newWorkspace opens the program's directory. Nothing depends on this process's working directory.
func newWorkspace(ctx context.Context, programDir string) (auto.Workspace, error) {
	standard, err := auto.NewPulumiCommand(nil)
	if err != nil {
		return nil, err
	}
	return auto.NewLocalWorkspace(ctx, auto.WorkDir(programDir), auto.Pulumi(patientCLI{standard}))
}

func (patientCLI) Run(
	ctx context.Context, dir string, stdin io.Reader, outputs, errorOutputs []io.Writer, env []string, args ...string,
) (stdoutText, stderrText string, status int, err error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "pulumi", append([]string{"--non-interactive"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, stdin
	cmd.Env = append(cmd.Environ(), env...)
	cmd.Stdout = io.MultiWriter(append(outputs, &stdout)...)
	cmd.Stderr = io.MultiWriter(append(errorOutputs, &stderr)...)
	// One interrupt asks pulumi to stop. A second, such as the terminal's own, would make it quit at once.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	err = cmd.Run()
	return stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), err
}
