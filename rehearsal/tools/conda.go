package tools

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
)

func condaClient() (string, bool) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

// condaEntry is an environment of conda-forge packages, each given as name=version.
func condaEntry(packages ...string) entry {
	name, _, _ := strings.Cut(packages[0], "=")
	return entry{
		name:     name,
		pins:     packages,
		activity: "installing " + strings.Join(packages, ", ") + " from conda-forge",
		fill: func(ctx context.Context, dir string) error {
			client, ok := condaClient()
			if !ok {
				return errors.New("no conda client is on PATH: install micromamba, mamba or conda")
			}
			args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
			_, err := run(ctx, "", nil, client, append(args, packages...)...)
			return err
		},
	}
}

// onPath returns the programs' paths if every one of them is on PATH.
func onPath(names ...string) ([]string, bool) {
	paths := make([]string, len(names))
	for i, name := range names {
		path, err := exec.LookPath(name)
		if err != nil {
			return nil, false
		}
		paths[i] = path
	}
	return paths, true
}

// quickest returns programs that belong together from the quickest source that has them all:
// PATH, then conda-forge, then source.
func (c *cache) quickest(ctx context.Context, packaged, source entry, names ...string) ([]string, error) {
	if paths, ok := onPath(names...); ok {
		return paths, nil
	}
	dir, err := c.packagedOrSource(ctx, packaged, source)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, "bin", name)
	}
	return paths, nil
}

func (c *cache) packagedOrSource(ctx context.Context, packaged, source entry) (string, error) {
	for _, e := range []entry{packaged, source} {
		if dir, complete := c.folder(e); complete {
			return dir, nil
		}
	}
	if _, ok := condaClient(); ok {
		dir, err := c.get(ctx, packaged)
		if err == nil || ctx.Err() != nil {
			return dir, err
		}
		// conda-forge does not have every package for every platform.
		c.say("%v", err)
	}
	return c.get(ctx, source)
}
