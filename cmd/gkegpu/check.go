package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gkegpu/gkegpu/config"
)

// verdict is everything that check has to say, and its --json format.
type verdict struct {
	OK           bool            `json:"ok"`
	Problems     config.Problems `json:"problems,omitzero"`
	Warnings     config.Problems `json:"warnings,omitzero"`
	Placeholders config.Problems `json:"placeholders,omitzero"`
	Summary      *config.Summary `json:"summary,omitzero"`
}

func checkCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check FILE",
		Short: "Report every problem in a stack file, or what the stack will hold",
		Long: "Report every problem in a stack file, or what the stack will hold.\n" +
			"It uses no network, credentials or engine. Paths in FILE are relative to the working directory.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			v, err := check(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(command.OutOrStdout())
				encoder.SetIndent("", "  ")
				encoder.SetEscapeHTML(false)
				err = encoder.Encode(v)
			} else {
				v.print(command.OutOrStdout(), args[0])
			}
			if !v.OK {
				return errRefused
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the same as JSON")
	return command
}

func check(path string) (verdict, error) {
	var plan *config.Plan
	stack, err := config.ReadFile(path)
	if err == nil {
		plan, err = stack.Resolve()
	}
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return verdict{Problems: problems}, nil
	} else if err != nil {
		return verdict{}, err
	}
	return verdict{OK: true, Warnings: plan.Warnings, Placeholders: plan.Placeholders, Summary: new(plan.Summary())}, nil
}

func (v verdict) print(w io.Writer, path string) {
	if !v.OK {
		fmt.Fprintf(w, "%v\n\n%s: %s\n", v.Problems, path, count(len(v.Problems), "problem"))
		return
	}
	fmt.Fprintf(w, "%s: no problems\n", path)
	printSummary(w, v.Summary)
	if len(v.Warnings) > 0 {
		fmt.Fprintf(w, "\nWarnings\n%v\n", v.Warnings)
	}
	if len(v.Placeholders) > 0 {
		fmt.Fprintf(w, "\nStill to be set before pulumi up\n%v\n", v.Placeholders)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
