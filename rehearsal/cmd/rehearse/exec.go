package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gkegpu/gkegpu/rehearsal/session"
)

func execCommand() *cobra.Command {
	var options session.Options
	cmd := &cobra.Command{
		Use:   "exec FILE -- COMMAND...",
		Short: "Run a command with pulumi and kubectl pointed at a throwaway stack made from a stack file",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("name a stack file and a command, as in: rehearse exec Pulumi.dev.yaml -- pulumi preview")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := start(cmd, options, args[0])
			if err != nil {
				return err
			}
			command := s.Command(cmd.Context(), args[1], args[2:]...)
			err = runAttached(command)
			if closeErr := s.Close(); closeErr != nil {
				cmd.PrintErrln(closeErr)
			}
			if command.ProcessState == nil {
				cmd.PrintErrln(err)
			}
			return statusOf(command.ProcessState, err)
		},
	}
	cmd.Flags().DurationVar(&options.WebhookDelay, "webhook-delay", 0, webhookDelayHelp)
	return cmd
}

// runAttached runs a command on this process's own streams.
func runAttached(command *exec.Cmd) error {
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if term.IsTerminal(int(os.Stdin.Fd())) {
		// Only the terminal's own process group may read it, and Ctrl-C reaches all of that group.
		command.SysProcAttr = nil
		command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
		return command.Run()
	}
	if err := command.Start(); err != nil {
		return err
	}
	// What the command left running would be talking to a cloud that is gone.
	defer func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }()
	return command.Wait()
}

// statusOf follows the shell's conventions. The state is nil if the command could not be started.
func statusOf(state *os.ProcessState, err error) exitStatus {
	switch {
	case state == nil && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)):
		return 127
	case state == nil:
		return 126
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return exitStatus(128 + int(status.Signal()))
	}
	return exitStatus(state.ExitCode())
}
