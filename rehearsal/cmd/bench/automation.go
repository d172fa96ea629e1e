package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optdestroy"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optrefresh"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"

	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// automation times a stack's life through the Automation API, beside the same through the CLI.
func (b *bench) automation(ctx context.Context) error {
	for _, file := range []string{"Pulumi.dev.yaml", "stacks/Pulumi.serving-gb200.yaml"} {
		var cli, api []timed
		err := errors.Join(
			inSession(ctx, session.Options{StackFile: file}, func(s *session.Session) (err error) {
				cli, err = timeLife(ctx, s)
				return err
			}),
			inSession(ctx, session.Options{StackFile: file}, func(s *session.Session) (err error) {
				api, err = timeEmbeddedLife(ctx, s)
				return err
			}),
		)
		if err != nil {
			return err
		}
		for i, step := range api {
			compare(fmt.Sprintf("Automation API, %s: %s", filepath.Base(file), step.command), step.wall, "the command line", cli[i].wall, 0)
		}
	}
	return nil
}

// timeEmbeddedLife has the steps of timeLife. Showing secrets would write a stack file into the checkout.
func timeEmbeddedLife(ctx context.Context, s *session.Session) ([]timed, error) {
	if err := s.Unprotect(); err != nil {
		return nil, err
	}
	text, err := s.Pulumi(ctx, "version")
	if err != nil {
		return nil, err
	}
	version, err := semver.ParseTolerant(text)
	if err != nil {
		return nil, err
	}
	stack, err := auto.SelectStackLocalSource(ctx, session.StackName, s.ProjectDir, auto.Pulumi(sessionCLI{s, version}))
	if err != nil {
		return nil, err
	}
	var life []timed
	for _, step := range []struct {
		name string
		run  func() error
	}{
		{"check", func() error { return errorOf(s.Plan()) }},
		{"first preview", func() error { return errorOf(stack.Preview(ctx)) }},
		{"up", func() error { return errorOf(stack.Up(ctx, optup.ShowSecrets(false))) }},
		{"preview with no change", func() error { return errorOf(stack.Preview(ctx)) }},
		{"refresh", func() error { return errorOf(stack.Refresh(ctx, optrefresh.ShowSecrets(false))) }},
		{"destroy", func() error { return errorOf(stack.Destroy(ctx, optdestroy.ShowSecrets(false))) }},
	} {
		start := time.Now()
		if err := step.run(); err != nil {
			return nil, err
		}
		life = append(life, timed{step.name, usage{wall: since(start)}})
	}
	return life, nil
}

func errorOf[Result any](_ Result, err error) error { return err }

// sessionCLI keeps the Automation API to the session's environment.
type sessionCLI struct {
	session *session.Session
	version semver.Version
}

func (c sessionCLI) Version() semver.Version { return c.version }

func (c sessionCLI) Run(
	ctx context.Context, _ string, stdin io.Reader, outputs, errorOutputs []io.Writer, env []string, args ...string,
) (stdoutText, stderrText string, status int, err error) {
	var stdout, stderr strings.Builder
	cmd := c.session.Command(ctx, "pulumi", append([]string{"--non-interactive"}, args...)...)
	cmd.Env, cmd.Stdin = append(cmd.Env, env...), stdin
	cmd.Stdout, cmd.Stderr = io.MultiWriter(append(outputs, &stdout)...), io.MultiWriter(append(errorOutputs, &stderr)...)
	err = cmd.Run()
	return stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), err
}
