package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// pinned is a cache entry made from one of the Go modules beside this file.
type pinned struct {
	name     string
	module   string // the folder that holds its go.mod
	programs []program
	ldflags  string
	folders  []folder
}

// program is a main package, and the name of the file that it is built into.
type program struct{ name, pkg string }

// folder is data that a module ships, and the name that it is copied to.
type folder struct{ name, module, path string }

// toolEnv makes a tool's build independent of the flags of the caller's own build.
func toolEnv() []string {
	return []string{"CGO_ENABLED=0", "GOFLAGS=-buildvcs=false -gcflags=all=-dwarf=false", "GOWORK=off", "GOOS=", "GOARCH="}
}

func (c *cache) pinnedEntry(p pinned) (entry, error) {
	moduleDir := filepath.Join(c.checkout, "rehearsal", "tools", p.module)
	pins, err := readFiles(moduleDir, "go.mod", "*.go")
	activity := "building " + p.name + " from source"
	if len(p.programs) == 0 {
		activity = "downloading " + p.name
	}
	return entry{
		name:     p.name,
		pins:     append(pins, fmt.Sprint(p, toolEnv())),
		activity: activity,
		fill:     func(ctx context.Context, dir string) error { return p.fill(ctx, moduleDir, dir) },
	}, err
}

func (c *cache) build(ctx context.Context, p pinned) (string, error) {
	e, err := c.pinnedEntry(p)
	if err != nil {
		return "", err
	}
	return c.get(ctx, e)
}

func (p pinned) fill(ctx context.Context, moduleDir, dir string) error {
	for _, f := range p.folders {
		listing, err := run(ctx, moduleDir, toolEnv(), "go", "mod", "download", "-json", f.module)
		if err != nil {
			return err
		}
		var downloaded struct{ Dir string }
		if err := json.Unmarshal([]byte(listing), &downloaded); err != nil {
			return err
		}
		if err := os.CopyFS(filepath.Join(dir, f.name), os.DirFS(filepath.Join(downloaded.Dir, f.path))); err != nil {
			return err
		}
	}
	for _, main := range p.programs {
		_, err := run(ctx, moduleDir, toolEnv(),
			"go", "build", "-ldflags", "-s -w "+p.ldflags, "-o", filepath.Join(dir, "bin", main.name), main.pkg)
		if err != nil {
			return err
		}
	}
	return nil
}

// readFiles returns the contents of the files below dir that match the patterns.
func readFiles(dir string, patterns ...string) ([]string, error) {
	var contents []string
	for _, pattern := range patterns {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			contents = append(contents, string(content))
		}
	}
	return contents, nil
}
