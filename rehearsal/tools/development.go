package tools

import (
	"context"
	"io"
	"path/filepath"
)

// Linter returns the path of golangci-lint.
func Linter(ctx context.Context, progress io.Writer) (string, error) {
	const name, version = "golangci-lint", "2.12.2"
	c, err := openCache(progress)
	if err != nil {
		return "", err
	}
	const pkg = "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v" + version
	source := entry{
		name:     name,
		pins:     []string{pkg},
		activity: "building " + name + " from source",
		fill: func(ctx context.Context, dir string) error {
			_, err := run(ctx, "", append(toolEnv(), "GOBIN="+filepath.Join(dir, "bin")), "go", "install", pkg)
			return err
		},
	}
	paths, err := c.quickest(ctx, condaEntry(name+"="+version), source, name)
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

// Tofu returns the path of OpenTofu, from PATH or from conda-forge.
func Tofu(ctx context.Context, progress io.Writer) (string, error) {
	if paths, ok := onPath("tofu"); ok {
		return paths[0], nil
	}
	dir, err := Conda(ctx, progress, "opentofu=1.11.5")
	return filepath.Join(dir, "bin", "tofu"), err
}

// Conda returns the prefix of an environment that holds the conda-forge packages, each given as
// name=version. Terraform providers are in its "plugins" folder, laid out as a filesystem mirror.
func Conda(ctx context.Context, progress io.Writer, packages ...string) (string, error) {
	c, err := openCache(progress)
	if err != nil {
		return "", err
	}
	return c.get(ctx, condaEntry(packages...))
}
