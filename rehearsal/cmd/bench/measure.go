package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// figure is a measured quantity.
type figure interface {
	~float64
	fmt.Stringer
}

type (
	seconds   float64
	megabytes float64
)

func (s seconds) String() string {
	if s < 1 {
		return fmt.Sprintf("%.0f ms", s*1000)
	}
	return fmt.Sprintf("%.1f s", s)
}

func (m megabytes) String() string { return fmt.Sprintf("%.0f MB", m) }

func since(start time.Time) seconds { return seconds(time.Since(start).Seconds()) }

func printLine(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// compare prints our figure beside another. A goal of 0 means that there is none.
func compare[F figure](measure string, ours F, beside string, theirs F, goal float64) {
	ratio, verdict := float64(ours/theirs), ""
	switch {
	case goal > 0 && ratio <= goal:
		verdict = fmt.Sprintf("%gx: met", goal)
	case goal > 0:
		verdict = fmt.Sprintf("%gx: missed", goal)
	}
	printLine(measure, ours.String(), beside, theirs.String(), fmt.Sprintf("%.2fx", ratio), verdict)
}

// usage is what a command and the processes that it waited for took. The memory is that of the
// largest one among them.
type usage struct {
	wall, cpu seconds
	memory    megabytes
}

func measure(cmd *exec.Cmd) (usage, error) {
	start := time.Now()
	if _, err := tools.Output(cmd); err != nil {
		return usage{}, err
	}
	state := cmd.ProcessState
	return usage{since(start), seconds((state.UserTime() + state.SystemTime()).Seconds()), peakOf(state.SysUsage().(*syscall.Rusage))}, nil
}

func peakOf(used *syscall.Rusage) megabytes {
	if runtime.GOOS == "darwin" {
		return megabytes(used.Maxrss) / 1e6
	}
	return megabytes(used.Maxrss) * 1024 / 1e6
}

// ownPeak is the least that a command can be seen to use, since a child starts with its parent's peak.
func ownPeak() (megabytes, error) {
	var used syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return peakOf(&used), err
}

// median is for commands that change nothing, and so can be repeated.
func median(command func() *exec.Cmd) (usage, error) {
	runs := make([]usage, 5)
	for i := range runs {
		var err error
		if runs[i], err = measure(command()); err != nil {
			return usage{}, err
		}
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2], nil
}

// samples are the times of one thing over several runs.
type samples []seconds

func (s samples) median() seconds { return slices.Sorted(slices.Values(s))[len(s)/2] }

// repeat runs the contenders in turn, so that a slow spell of the machine falls on all of them.
func (b *bench) repeat(contenders ...func() error) error {
	for range b.runs {
		for _, run := range contenders {
			if err := run(); err != nil {
				return err
			}
		}
	}
	return nil
}

// write makes a file of the run's own, and returns its path.
func (b *bench) write(name string, content []byte) (string, error) {
	path := filepath.Join(b.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

// inSession runs part of a row on a local cloud of its own.
func inSession(ctx context.Context, options session.Options, part func(*session.Session) error) error {
	options.Progress = os.Stderr
	s, err := session.Start(ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(part(s), s.Close())
}

// emptyCluster has one GPU node, and nothing installed.
const emptyCluster = `config:
  gcp:project: bench-project
  gcp:region: us-central1
  gkegpu:cluster: {authorizedNetworks: [203.0.113.0/24], deletionProtection: false}
  gkegpu:gpuPools:
    - {name: gpu, machineType: a3-highgpu-2g, zones: [us-central1-a], nodes: 1, capacity: spot}
  gkegpu:workloads: {kueue: {enabled: false}, jobset: {enabled: false}}
`

// onEmptyCluster runs part of a row once the stack emptyCluster is up.
func (b *bench) onEmptyCluster(ctx context.Context, part func(*session.Session) error) error {
	stackFile, err := b.write("Pulumi.bench.yaml", []byte(emptyCluster))
	if err != nil {
		return err
	}
	return inSession(ctx, session.Options{StackFile: stackFile}, func(s *session.Session) error {
		if _, err := s.Up(ctx); err != nil {
			return err
		}
		return part(s)
	})
}

func up(ctx context.Context, s *session.Session, flags ...string) (usage, error) {
	return measure(s.Command(ctx, "pulumi", append([]string{"up", "--yes"}, flags...)...))
}

func preview(ctx context.Context, s *session.Session, flags ...string) (usage, error) {
	return median(func() *exec.Cmd { return s.Command(ctx, "pulumi", append([]string{"preview"}, flags...)...) })
}
