package tools

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func emptyCache(t *testing.T) *cache {
	t.Helper()
	checkout, err := Checkout()
	require.NoError(t, err)
	return &cache{dir: t.TempDir(), checkout: checkout, progress: io.Discard}
}

// counted is an entry that counts how often it is filled, and then fails with err.
func counted(fills *atomic.Int32, pin string, err error) entry {
	return entry{name: "tool", pins: []string{pin}, activity: "building", fill: func(_ context.Context, dir string) error {
		fills.Add(1)
		return errors.Join(os.Mkdir(dir, 0o700), err)
	}}
}

func TestAnEntryIsFilledOnceForEachPin(t *testing.T) {
	c := emptyCache(t)
	var fills atomic.Int32
	var callers sync.WaitGroup
	for _, pin := range []string{"v1", "v1", "v1", "v2", "v2"} {
		callers.Go(func() {
			_, err := c.get(t.Context(), counted(&fills, pin, nil))
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	assert.EqualValues(t, 2, fills.Load())
}

func TestAFailedFillStartsAgainFromNothing(t *testing.T) {
	c := emptyCache(t)
	var fills atomic.Int32
	_, err := c.get(t.Context(), counted(&fills, "v1", errors.New("disk full")))
	require.EqualError(t, err, "building: disk full")
	_, err = c.get(t.Context(), counted(&fills, "v1", nil))
	require.NoError(t, err)
	assert.EqualValues(t, 2, fills.Load())
}

func TestTheQuickestSourceIsUsed(t *testing.T) {
	for name, c := range map[string]struct {
		onPath map[string]string
		want   string
	}{
		"PATH, when it has all":     {map[string]string{"server": "", "client": "", "conda": "exit 1"}, "path"},
		"conda, when PATH has some": {map[string]string{"client": "", "mamba": `/bin/mkdir "$5"`}, "package-"},
		"source, when conda fails":  {map[string]string{"conda": "exit 1"}, "tool-"},
		"source, without conda":     {nil, "tool-"},
	} {
		t.Run(name, func(t *testing.T) {
			cache := emptyCache(t)
			path := filepath.Join(cache.dir, "path")
			require.NoError(t, os.Mkdir(path, 0o700))
			for program, script := range c.onPath {
				require.NoError(t, os.WriteFile(filepath.Join(path, program), []byte("#!/bin/sh\n"+script), 0o700))
			}
			t.Setenv("PATH", path)

			found, err := cache.quickest(t.Context(), condaEntry("package=1"), counted(new(atomic.Int32), "v1", nil), "server", "client")
			require.NoError(t, err)
			require.Len(t, found, 2)
			for _, program := range found {
				assert.True(t, strings.HasPrefix(program, filepath.Join(cache.dir, c.want)), program)
			}
		})
	}
}

func TestVersionsAgreeWithThePinnedModules(t *testing.T) {
	for module, requirement := range map[string]string{
		"pulumi":     "github.com/pulumi/pulumi/pkg/v3 " + pulumiVersion,
		"kubernetes": "k8s.io/kubernetes v" + kubernetesVersion,
	} {
		pins, err := os.ReadFile(filepath.Join(module, "go.mod"))
		require.NoError(t, err)
		assert.Contains(t, string(pins), requirement)
	}
}
