// Command gkegpu checks stack files. Deploying them is pulumi's job.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// errRefused means that the problems have been printed.
var errRefused = errors.New("the stack file has problems")

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "gkegpu", Short: "Check a gkegpu stack file before deploying it", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(checkCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch command, err := root.ExecuteC(); {
	case err == nil:
		return 0
	case errors.Is(err, errRefused):
		return 1
	default:
		fmt.Fprintf(stderr, "%v\n\n%s", err, command.UsageString())
		return 2
	}
}
