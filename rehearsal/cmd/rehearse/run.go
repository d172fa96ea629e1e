package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gkegpu/gkegpu/rehearsal/proof"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

func runCommand() *cobra.Command {
	var (
		options  session.Options
		patience time.Duration
		verbose  bool
	)
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Preview, deploy, test and destroy a stack file's stack, and report what held",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one stack file, as in: rehearse run Pulumi.dev.yaml")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if verbose {
				options.Transcript = cmd.ErrOrStderr()
			}
			s, err := start(cmd, options, args[0])
			if err != nil {
				return err
			}
			return run(cmd, s, patience)
		},
	}
	cmd.Flags().DurationVar(&options.WebhookDelay, "webhook-delay", 15*time.Second, webhookDelayHelp)
	cmd.Flags().DurationVar(&patience, "patience", 5*time.Minute, "how long one proof may take")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "show pulumi's output")
	return cmd
}

const webhookDelayHelp = "how long after its pod is Ready Kueue's webhook starts to answer"

func run(cmd *cobra.Command, s *session.Session, patience time.Duration) error {
	stack, err := proof.NewStack(s)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	report := stack.Rehearse(cmd.Context(), proof.All(), patience)
	if err := cmd.Context().Err(); err != nil {
		return errors.Join(err, s.Close())
	}
	cmd.PrintErrln()
	_, err = fmt.Fprint(cmd.OutOrStdout(), report)
	if report.Err() == nil {
		return errors.Join(err, s.Close())
	}
	cmd.PrintErrln("The logs are in", s.Dir)
	if err := s.Stop(); err != nil {
		return err
	}
	return exitStatus(1)
}
