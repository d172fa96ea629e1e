package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/constant"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/gkegpu/gkegpu/rehearsal/internal/gobuild"
)

// Run builds the program, unless it is prebuilt, and runs it to its end.
func (h *host) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.cancelled, cancel)()

	env, err := h.programEnv(req)
	if err != nil {
		return nil, err
	}
	program, remove, err := executable(ctx, req.GetInfo())
	if err != nil {
		return nil, err
	}
	defer remove()

	cmd := attached(exec.CommandContext(ctx, program))
	cmd.Dir = req.GetPwd()
	cmd.Env = append(cmd.Environ(), env...)
	var exit *exec.ExitError
	switch err := cmd.Run(); {
	case err == nil:
		return &pulumirpc.RunResponse{}, nil
	case errors.As(err, &exit) && exit.ExitCode() == constant.ExitStatusLoggedError:
		return &pulumirpc.RunResponse{Bail: true}, nil
	default:
		return &pulumirpc.RunResponse{Error: "the program failed: " + err.Error()}, nil
	}
}

// executable returns the file to run, and a function that removes it if it was temporary.
func executable(ctx context.Context, info *pulumirpc.ProgramInfo) (program string, remove func(), err error) {
	options := info.GetOptions().GetFields()
	binary, target := options["binary"].GetStringValue(), options["buildTarget"].GetStringValue()
	remove = func() {}
	switch {
	case binary != "" && target != "":
		return "", remove, errors.New("the runtime options binary and buildTarget cannot both be set")
	case binary != "":
		return within(info.GetRootDirectory(), binary), remove, nil
	case target != "":
		program = within(info.GetRootDirectory(), target)
	default:
		dir, err := os.MkdirTemp("", "pulumi-go-")
		if err != nil {
			return "", remove, err
		}
		program, remove = filepath.Join(dir, "program"), func() { _ = os.RemoveAll(dir) }
	}
	if err := gobuild.Locked(ctx, program, attached(gobuild.Command(ctx, info.GetProgramDirectory(), program)).Run); err != nil {
		remove()
		return "", nil, fmt.Errorf("error in compiling Go: %w", err)
	}
	return program, remove, nil
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// attached gives a command this plugin's output, which the engine shows, and a gentle end.
func attached(cmd *exec.Cmd) *exec.Cmd {
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// programEnv is the whole interface between a language host and the Go SDK.
func (h *host) programEnv(req *pulumirpc.RunRequest) ([]string, error) {
	config, err := json.Marshal(req.GetConfig())
	if err != nil {
		return nil, err
	}
	secretKeys, err := json.Marshal(req.GetConfigSecretKeys())
	if err != nil {
		return nil, err
	}
	return []string{
		"PULUMI_ORGANIZATION=" + req.GetOrganization(),
		"PULUMI_PROJECT=" + req.GetProject(),
		"PULUMI_ROOT_DIRECTORY=" + req.GetInfo().GetRootDirectory(),
		"PULUMI_STACK=" + req.GetStack(),
		"PULUMI_CONFIG=" + string(config),
		"PULUMI_CONFIG_SECRET_KEYS=" + string(secretKeys),
		"PULUMI_DRY_RUN=" + strconv.FormatBool(req.GetDryRun()),
		"PULUMI_PARALLEL=" + strconv.Itoa(int(req.GetParallel())),
		"PULUMI_MONITOR=" + req.GetMonitorAddress(),
		"PULUMI_ENGINE=" + h.engineAddress,
	}, nil
}
