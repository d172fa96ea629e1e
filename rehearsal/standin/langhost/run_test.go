package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
)

// runProject runs a project whose program leaves its config in the file "ran", and whose prebuilt
// "binary" reports an error of its own.
func runProject(t *testing.T, options map[string]any) (string, *pulumirpc.RunResponse, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":   "module example\ngo 1.24",
		"main.go":  `package main; import "os"; func main() { os.WriteFile("ran", []byte(os.Getenv("PULUMI_CONFIG")), 0o600) }`,
		"prebuilt": "#!/bin/sh\nexit 32",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	encoded, err := structpb.NewStruct(options)
	require.NoError(t, err)
	response, err := (&host{cancelled: context.Background()}).Run(t.Context(), &pulumirpc.RunRequest{
		Pwd:    dir,
		Config: map[string]string{"gcp:region": "us-central1"},
		Info:   &pulumirpc.ProgramInfo{RootDirectory: dir, ProgramDirectory: dir, Options: encoded},
	})
	return dir, response, err
}

func TestBuildTargetIsKept(t *testing.T) {
	dir, response, err := runProject(t, map[string]any{"buildTarget": "bin/program"})
	require.NoError(t, err)
	assert.Empty(t, response.GetError())
	assert.FileExists(t, filepath.Join(dir, "bin", "program"))
	config, err := os.ReadFile(filepath.Join(dir, "ran"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"gcp:region": "us-central1"}`, string(config))
}

func TestWithoutOptionsTheBuildIsTemporary(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	dir, _, err := runProject(t, nil)
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(dir, "ran"))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestBinaryRunsWithNoBuild(t *testing.T) {
	dir, response, err := runProject(t, map[string]any{"binary": "./prebuilt"})
	require.NoError(t, err)
	assert.True(t, response.GetBail())
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func TestBothOptionsAreRefused(t *testing.T) {
	_, _, err := runProject(t, map[string]any{"binary": "./prebuilt", "buildTarget": "bin/program"})
	assert.EqualError(t, err, "the runtime options binary and buildTarget cannot both be set")
}
