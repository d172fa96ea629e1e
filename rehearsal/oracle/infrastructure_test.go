package oracle

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheNetworkAndClusterKeysThatNoShippedStackSetsPassTheOracles(t *testing.T) {
	stackFiles, err := filepath.Glob("rehearsal/oracle/testdata/infrastructure/Pulumi.*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, stackFiles)
	for _, stackFile := range stackFiles {
		t.Run(filepath.Base(stackFile), func(t *testing.T) { passes(t, stackFile) })
	}
}
