package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// mutation replaces text in one of the program's source files.
type mutation struct{ file, old, new string }

// withMutations runs a program that is built with mistakes in it. The checkout is not changed.
func withMutations(t *testing.T, mutations ...mutation) func(*session.Options) {
	t.Helper()
	overlay := map[string]string{}
	for _, m := range mutations {
		current, mutated := overlay[m.file]
		if !mutated {
			current = m.file
		}
		source := readFile(t, current)
		require.Contains(t, source, m.old, "the mutation no longer fits %s", m.file)
		overlay[m.file] = writeTemp(t, filepath.Base(m.file), strings.Replace(source, m.old, m.new, 1))
	}
	replacements, err := json.Marshal(map[string]any{"Replace": overlay})
	require.NoError(t, err)

	project := filepath.Dir(writeTemp(t, "Pulumi.yaml", strings.Replace(readFile(t, "Pulumi.yaml"), "buildTarget:", "binary:", 1)))
	local(t, ".", "go", "build", "-ldflags", "-w -s", "-overlay", writeTemp(t, "overlay.json", string(replacements)),
		"-o", filepath.Join(project, "bin", "program"))
	return func(options *session.Options) { options.ProjectDir = project }
}

// local runs a command outside any session, and returns its standard output.
func local(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), tools.GoEnv()...)
	output, err := tools.Output(cmd)
	require.NoError(t, err)
	return output
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
