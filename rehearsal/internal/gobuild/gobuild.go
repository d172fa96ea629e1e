// Package gobuild builds a Pulumi program as Pulumi's Go language host does, so that each finds the
// other's output up to date.
package gobuild

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Command builds the package in source into the file program.
func Command(ctx context.Context, source, program string, flags ...string) *exec.Cmd {
	args := []string{"build", "-buildvcs=false", "-o", program, "-trimpath", "-ldflags", "-w -s"}
	cmd := exec.CommandContext(ctx, "go", append(args, flags...)...)
	cmd.Dir = source
	return cmd
}

// Locked runs a build under a lock, so that rehearsals that share a checkout never start a
// half-written program.
func Locked(ctx context.Context, program string, build func() error) error {
	if err := os.MkdirAll(filepath.Dir(program), 0o750); err != nil {
		return err
	}
	lock := flock.New(program + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return build()
}
