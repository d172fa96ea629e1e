package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// configMaps are n objects whose names no other prefix gives.
func configMaps(prefix string, n int) []map[string]any {
	objects := make([]map[string]any, n)
	for i := range objects {
		objects[i] = map[string]any{
			"apiVersion": "v1",
			"kind":       "ConfigMap",
			"metadata":   map[string]any{"name": prefix + "-" + strconv.Itoa(i), "namespace": "default"},
			"data":       map[string]any{"index": strconv.Itoa(i)},
		}
	}
	return objects
}

// addObjects makes n new objects the stack's only manifests.
func (b *bench) addObjects(s *session.Session, prefix string, n int, bundle bool) error {
	_, file, err := b.writeChart(prefix, configMaps(prefix, n))
	if err != nil {
		return err
	}
	return s.Set("gkegpu:workloads.manifests", []map[string]any{{"source": file, "bundle": bundle}})
}

// applyBeside times n new objects on an empty cluster: OpenTofu's way, ours and, for objects that
// are a resource each, the least that Pulumi can take.
func (b *bench) applyBeside(ctx context.Context, n int, bundle bool, goal float64) error {
	var theirs, ours, previewed, floor samples
	err := b.repeat(func() error {
		return b.onEmptyCluster(ctx, func(s *session.Session) error {
			release, err := b.applyRelease(ctx, s, n)
			if err != nil {
				return err
			}
			if err := b.addObjects(s, "ours", n, bundle); err != nil {
				return err
			}
			preview, err := measure(s.Command(ctx, "pulumi", "preview"))
			if err != nil {
				return err
			}
			update, err := up(ctx, s, "--skip-preview")
			theirs, ours, previewed = append(theirs, release.wall), append(ours, update.wall), append(previewed, preview.wall+update.wall)
			if err != nil || bundle {
				return err
			}
			bare, err := b.applyBare(ctx, s, n)
			floor = append(floor, bare.wall)
			return err
		})
	})
	if err != nil {
		return err
	}
	what := fmt.Sprintf("Apply %d objects, `bundle: %t`", n, bundle)
	compare(what+", `--skip-preview`", ours.median(), "OpenTofu, one Helm release", theirs.median(), goal)
	if !bundle {
		compare("Its floor: a prebuilt Pulumi program of only those objects", floor.median(), "the same", theirs.median(), 0)
	}
	compare(what+", after a preview", previewed.median(), "the same", theirs.median(), 0)
	return nil
}

func (b *bench) applyRelease(ctx context.Context, s *session.Session, n int) (usage, error) {
	chart, _, err := b.writeChart("theirs", configMaps("theirs", n))
	if err != nil {
		return usage{}, err
	}
	release, err := b.newTofu(ctx, s, "release", map[string]any{"chart": chart})
	if err != nil {
		return usage{}, err
	}
	return release.apply(ctx)
}

// applyBare runs the program in bare/ as a project of its own, with an empty state.
func (b *bench) applyBare(ctx context.Context, s *session.Session, n int) (usage, error) {
	dir := filepath.Join(b.dir, "bare")
	defer os.RemoveAll(dir)
	compile := build(ctx, filepath.Join(dir, "program"), tools.GoEnv())
	compile.Dir = "rehearsal/cmd/bench/bare"
	if _, err := tools.Output(compile); err != nil {
		return usage{}, err
	}
	if _, err := b.write("bare/Pulumi.yaml", []byte("{name: bare, runtime: {name: go, options: {binary: program}}}")); err != nil {
		return usage{}, err
	}
	project := []string{"--cwd", dir, "--stack", "bare"}
	for _, args := range [][]string{{"stack", "init"}, {"config", "set", "objects", strconv.Itoa(n)}} {
		if _, err := s.Pulumi(ctx, append(args, project...)...); err != nil {
			return usage{}, err
		}
	}
	return up(ctx, s, append(project, "--skip-preview")...)
}

func (b *bench) applyObjects(ctx context.Context) error {
	return errors.Join(
		b.applyBeside(ctx, b.objects, false, 0.5),
		b.applyBeside(ctx, b.objects, true, 0.5),
		b.applyBeside(ctx, 10*b.objects, true, 0.5),
	)
}

func (b *bench) applyUnbundled(ctx context.Context) error {
	return b.applyBeside(ctx, 10*b.objects, false, 0)
}

func (b *bench) previewObjects(ctx context.Context) error {
	return b.onEmptyCluster(ctx, func(s *session.Session) error {
		manifests, err := b.newTofu(ctx, s, "manifests", map[string]any{"objects": configMaps("theirs", b.objects)})
		if err != nil {
			return err
		}
		if _, err := manifests.apply(ctx); err != nil {
			return err
		}
		theirs, err := median(func() *exec.Cmd { return manifests.command(ctx, "plan", "-detailed-exitcode") })
		if err != nil {
			return err
		}
		floor, err := preview(ctx, s, "--expect-no-changes")
		if err != nil {
			return err
		}
		if err := b.addObjects(s, "ours", b.objects, false); err != nil {
			return err
		}
		if _, err := s.Up(ctx); err != nil {
			return err
		}
		ours, err := preview(ctx, s, "--expect-no-changes")
		if err != nil {
			return err
		}
		// A plan reads every object from the cluster, which a preview does only when asked to.
		refreshed, err := preview(ctx, s, "--refresh")
		if err != nil {
			return err
		}
		what := fmt.Sprintf("Preview with no change, %d objects", b.objects)
		compare(what, ours.wall, "OpenTofu, `kubernetes_manifest`", theirs.wall, 0.1)
		compare("Its floor: the same stack with no object", floor.wall, "the same", theirs.wall, 0)
		compare(what+", `--refresh`", refreshed.wall, "the same", theirs.wall, 0)
		return nil
	})
}
