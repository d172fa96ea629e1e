package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"
)

func shellBlocks(t *testing.T, page string) []string {
	t.Helper()
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^ *```sh\n(.*?)^ *```").FindAllStringSubmatch(readFile(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// commandsIn returns the words of each command in a script, with "value" for what is quoted or expanded.
func commandsIn(t *testing.T, script string) [][]string {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	require.NoError(t, err, script)
	var commands [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				for _, part := range arg.Parts {
					if literal, ok := part.(*syntax.Lit); ok {
						words[i] += literal.Value
					} else {
						words[i] += "value"
					}
				}
			}
			commands = append(commands, words)
		}
		return true
	})
	return commands
}

// TestCommandsInTheDocs has each tool that is here parse its commands, without carrying them out.
// Commands of gcloud and the like are checked for their shell syntax only.
func TestCommandsInTheDocs(t *testing.T) {
	local(t, ".", "make", "build")
	s := start(t, devStack)
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md") {
		t.Run(page, func(t *testing.T) {
			for _, words := range commandsIn(t, strings.Join(shellBlocks(t, page), "\n")) {
				checkCommand(t, s, words)
			}
		})
	}
}

func checkCommand(t *testing.T, s stack, words []string) {
	t.Helper()
	program, args := words[0], words[1:]
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		if program == "bin/rehearse" {
			checkCommand(t, s, args[dashes+1:])
		}
		args = args[:dashes]
	}
	switch program {
	case "make":
		s.run(t, program, slices.Concat([]string{"--dry-run"}, args)...)
	case "go":
		if args[0] == "run" {
			assert.DirExists(t, args[1])
		}
	case "bin/gkegpu", "bin/rehearse":
		program = filepath.Join(s.ProjectDir, program)
		fallthrough
	case "pulumi", "kubectl":
		// Each refuses an unknown flag before it shows its help. Some flags write a file even then.
		s.runIn(t, t.TempDir(), program, slices.Concat(args, []string{"--help"})...)
	}
	for _, arg := range args {
		if strings.HasPrefix(arg, "stacks/") {
			assert.FileExists(t, arg)
		}
	}
}
