package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gcp"
)

func check(ctx context.Context, stackFile string) (usage, error) {
	return median(func() *exec.Cmd { return exec.CommandContext(ctx, "bin/gkegpu", "check", stackFile) })
}

// check takes the shipped stack that is slowest to check for the largest.
func (b *bench) check(ctx context.Context) error {
	var slowest string
	var ours seconds
	for _, file := range session.ShippedStacks() {
		took, err := check(ctx, file)
		if err != nil {
			return err
		}
		if took.wall > ours {
			slowest, ours = file, took.wall
		}
	}
	return inSession(ctx, session.Options{StackFile: slowest}, func(s *session.Session) error {
		module, err := b.newTofu(ctx, s, "cluster", map[string]any{})
		if err != nil {
			return err
		}
		theirs, err := median(func() *exec.Cmd { return module.command(ctx, "validate") })
		if err != nil {
			return err
		}
		compare("`check` of "+filepath.Base(slowest), ours, "`tofu validate` of a cluster and a pool", theirs.wall, 0.1)
		return nil
	})
}

// upWithLatency measures a model: the cloud's operations take the times that the stand-in gives them.
func (b *bench) upWithLatency(ctx context.Context) error {
	var errs []error
	for _, file := range []string{"stacks/Pulumi.h100.yaml", "stacks/Pulumi.gb200.yaml"} {
		errs = append(errs, inSession(ctx, session.Options{StackFile: file, Latency: b.latency}, func(s *session.Session) error {
			ours, err := up(ctx, s, "--skip-preview")
			if err != nil {
				return err
			}
			compare(fmt.Sprintf("Modelled: `up` of %s, if a cluster takes %s", filepath.Base(file), b.latency),
				ours.wall, "an API, a VPC, a subnet, the cluster and a pool, in turn", forcedChain(s.Cloud.Operations()), 1.05)
			return nil
		}))
	}
	return errors.Join(errs...)
}

// forcedChain adds up the quickest operation of each type that no GPU node can exist without.
func forcedChain(operations []gcp.Operation) seconds {
	quickest := map[string]time.Duration{}
	for _, operation := range operations {
		took := operation.End.Sub(operation.Start)
		if known, ok := quickest[operation.Type]; !ok || took < known {
			quickest[operation.Type] = took
		}
	}
	var chain time.Duration
	for _, forced := range []string{"gcp:projects/service:Service", gcp.TypeNetwork, gcp.TypeSubnetwork, gcp.TypeCluster, gcp.TypeNodePool} {
		chain += quickest[forced]
	}
	return seconds(chain.Seconds())
}

// timed is a command that users run, and what it took.
type timed struct {
	command string
	usage
}

// timeLife runs every command of a stack's life once.
func timeLife(ctx context.Context, s *session.Session) ([]timed, error) {
	if err := s.Unprotect(); err != nil {
		return nil, err
	}
	var life []timed
	for _, step := range []struct {
		name string
		args []string
	}{
		{"check", []string{"bin/gkegpu", "check", s.ConfigFile()}},
		{"first preview", []string{"pulumi", "preview"}},
		{"up", []string{"pulumi", "up", "--yes", "--skip-preview"}},
		{"preview with no change", []string{"pulumi", "preview", "--expect-no-changes"}},
		{"refresh", []string{"pulumi", "refresh", "--yes", "--skip-preview"}},
		{"destroy", []string{"pulumi", "destroy", "--yes", "--skip-preview"}},
	} {
		took, err := measure(s.Command(ctx, step.args[0], step.args[1:]...))
		if err != nil {
			return nil, err
		}
		life = append(life, timed{step.name, took})
	}
	return life, nil
}

// commands has nothing beside it: it shows how long a user waits, the cloud's own time aside.
func (b *bench) commands(ctx context.Context) error {
	var errs []error
	for _, file := range session.ShippedStacks() {
		errs = append(errs, inSession(ctx, session.Options{StackFile: file}, func(s *session.Session) error {
			life, err := timeLife(ctx, s)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			var names, times []string
			for _, step := range life {
				names, times = append(names, step.command), append(times, step.wall.String())
			}
			printLine(filepath.Base(file)+": "+strings.Join(names, ", "), strings.Join(times, ", "), "", "", "", "")
			return nil
		}))
	}
	return errors.Join(errs...)
}

func (b *bench) scale(ctx context.Context) error {
	usual, err := b.timeAtSize(ctx, 1)
	if err != nil {
		return err
	}
	large, err := b.timeAtSize(ctx, 10)
	if err != nil {
		return err
	}
	least, err := ownPeak()
	if err != nil {
		return err
	}
	for i, step := range large {
		what := "10 times the pools, models and bundled objects: " + step.command
		compare(what+", time", step.wall, "the usual size", usual[i].wall, 12)
		if step.memory <= least {
			printLine(what+", memory", "at most "+least.String(), "too little to compare", "", "", "")
			continue
		}
		compare(what+", memory", step.memory, "the usual size", usual[i].memory, 12)
	}
	return nil
}

// timeAtSize times a multiple of the usual size, which is two pools with a model each.
func (b *bench) timeAtSize(ctx context.Context, multiple int) (life []timed, err error) {
	var pools, models []map[string]any
	for i := range 2 * multiple {
		name := fmt.Sprint("gpu", i)
		pools = append(pools, map[string]any{"name": name, "machineType": "a3-highgpu-2g", "zones": []string{"us-central1-a"}, "nodes": 1, "capacity": "spot"})
		models = append(models, map[string]any{"name": name, "model": "example/" + name, "pool": name, "gpus": 1})
	}
	err = inSession(ctx, session.Options{StackFile: "Pulumi.dev.yaml"}, func(s *session.Session) (err error) {
		err = errors.Join(
			s.Set("gkegpu:gpuPools", pools),
			s.Set("gkegpu:inference.models", models),
			b.addObjects(s, "bundled", b.objects*multiple, true),
		)
		if err == nil {
			life, err = timeLife(ctx, s)
		}
		return err
	})
	return life, err
}
