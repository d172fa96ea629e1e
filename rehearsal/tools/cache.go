package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// cache keeps tools in folders that are named after what pins them, so that checkouts with
// different pins share one cache and a changed pin never meets a stale tool.
type cache struct {
	dir      string
	checkout string
	progress io.Writer
}

// entry is one folder of the cache.
type entry struct {
	name string
	pins []string
	// activity completes the sentence "... (only this once)" in the progress output.
	activity string
	fill     func(ctx context.Context, dir string) error
}

// completeMarker is written last. A conda environment cannot be moved, so entries are filled in
// place rather than renamed into it.
const completeMarker = ".complete"

func openCache(progress io.Writer) (*cache, error) {
	checkout, err := Checkout()
	if err != nil {
		return nil, err
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("no folder to keep the tools in: %w", err)
	}
	return &cache{dir: filepath.Join(userCache, "gkegpu"), checkout: checkout, progress: progress}, nil
}

func (c *cache) folder(e entry) (dir string, complete bool) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s/%s %q", runtime.GOOS, runtime.GOARCH, e.pins))
	dir = filepath.Join(c.dir, fmt.Sprintf("%s-%x", e.name, key[:6]))
	return dir, exists(filepath.Join(dir, completeMarker))
}

// get returns the entry's folder, and fills it first unless this or another process has.
func (c *cache) get(ctx context.Context, e entry) (string, error) {
	dir, complete := c.folder(e)
	if complete {
		return dir, nil
	}
	if err := os.MkdirAll(c.dir, 0o750); err != nil {
		return "", err
	}
	c.say("%s (only this once, into %s)", e.activity, dir)
	defer c.showElapsed(e.name)()

	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if _, complete := c.folder(e); complete {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := e.fill(ctx, dir); err != nil {
		return "", fmt.Errorf("%s: %w", e.activity, err)
	}
	return dir, os.WriteFile(filepath.Join(dir, completeMarker), nil, 0o600)
}

// showElapsed prints a line a minute until it is stopped, since compilers are silent.
func (c *cache) showElapsed(name string) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for minutes := 1; ; minutes++ {
			select {
			case <-stopped:
				return
			case <-time.After(time.Minute):
				c.say("  %s: %d min so far", name, minutes)
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

func (c *cache) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.progress, format+"\n", args...)
}

// run runs a command with more variables than this process has.
func run(ctx context.Context, dir string, env []string, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	// The go command leaves its compilers running when it alone is stopped.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return Output(cmd)
}

// Output runs a command and returns its standard output. An error carries both of its streams.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return string(stdout), fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout), nil
}
