// Command rehearse runs a stack on a local cloud: the real Pulumi engine and a real Kubernetes
// control plane, with stand-ins for Google Cloud.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// exitStatus ends the command with a status, when everything has been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const interrupted exitStatus = 130

func main() {
	os.Exit(int(rehearse()))
}

func rehearse() exitStatus {
	// Later signals are swallowed too: the clean-up is short, and must not be cut off.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Without a handler, a closed pipe on standard output would end the process at once.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := &cobra.Command{
		Use:               "rehearse",
		Short:             "Run a stack on a local cloud, with no Google Cloud account",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(runCommand(), execCommand(), toolsCommand())

	var status exitStatus
	switch err := root.ExecuteContext(ctx); {
	case err == nil, errors.As(err, &status):
		return status
	case ctx.Err() != nil:
		return interrupted
	default:
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
}

// start moves to the project directory, which is what paths in a stack file are relative to.
func start(cmd *cobra.Command, options session.Options, stackFile string) (*session.Session, error) {
	checkout, err := tools.Checkout()
	if err != nil {
		return nil, err
	}
	if stackFile, err = filepath.Abs(stackFile); err != nil {
		return nil, err
	}
	if relative, err := filepath.Rel(checkout, stackFile); err == nil && filepath.IsLocal(relative) {
		stackFile = relative
	}
	if err := os.Chdir(checkout); err != nil {
		return nil, err
	}
	options.StackFile, options.Progress = stackFile, cmd.ErrOrStderr()
	return session.Start(cmd.Context(), options)
}

func toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools",
		Short: "Fetch or build the tools that a rehearsal needs, and print where they are",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set, err := tools.Find(cmd.Context(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			for _, path := range set.Programs() {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), path); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
