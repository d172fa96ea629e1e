package child

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asParent = "CHILD_TEST_AS_PARENT"

func TestChildDiesWithAKilledParent(t *testing.T) {
	if os.Getenv(asParent) != "" {
		cmd := exec.Command("sh", "-c", "echo started; exec sleep 120")
		cmd.Stdout = os.Stdout
		process, err := Start(cmd)
		require.NoError(t, err)
		require.NoError(t, process.Wait())
		return
	}
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command(os.Args[0], "-test.run="+t.Name())
	cmd.Env, cmd.Stdout = append(os.Environ(), asParent+"=1"), writer
	require.NoError(t, cmd.Start())
	require.NoError(t, writer.Close())
	output := bufio.NewReader(reader)
	line, err := output.ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "started\n", line)

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	// The pipe ends only when the child, which holds it too, is gone.
	require.NoError(t, reader.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(output)
	assert.NoError(t, err)
}

func TestFailureQuotesTheLog(t *testing.T) {
	process, err := StartLogged(exec.Command("sh", "-c", "echo bad flag >&2; exit 3"), filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	assert.EqualError(t, process.Failure(), "sh ended (exit status 3): bad flag")
}
