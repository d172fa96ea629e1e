package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/gkegpu/gkegpu/rehearsal/session"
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

// applyBeside times n new objects on an empty cluster, first OpenTofu's way and then ours.
func (b *bench) applyBeside(ctx context.Context, n int, bundle bool, goal float64) error {
	return b.onEmptyCluster(ctx, func(s *session.Session) error {
		chart, _, err := b.writeChart("theirs", configMaps("theirs", n))
		if err != nil {
			return err
		}
		release, err := b.newTofu(ctx, s, "release", map[string]any{"chart": chart})
		if err != nil {
			return err
		}
		theirs, err := release.apply(ctx)
		if err != nil {
			return err
		}
		if err := b.addObjects(s, "ours", n, bundle); err != nil {
			return err
		}
		previewed, err := measure(s.Command(ctx, "pulumi", "preview"))
		if err != nil {
			return err
		}
		ours, err := up(ctx, s, "--skip-preview")
		if err != nil {
			return err
		}
		what := fmt.Sprintf("Apply %d objects, `bundle: %t`", n, bundle)
		compare(what+", `--skip-preview`", ours.wall, "OpenTofu, one Helm release", theirs.wall, goal)
		compare(what+", after a preview", previewed.wall+ours.wall, "the same", theirs.wall, 0)
		return nil
	})
}

func (b *bench) applyObjects(ctx context.Context) error {
	if err := b.applyBeside(ctx, b.objects, false, 0.5); err != nil {
		return err
	}
	return b.applyBeside(ctx, 10*b.objects, true, 0.5)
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
