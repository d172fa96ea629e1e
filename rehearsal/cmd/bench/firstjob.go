package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gkegpu/gkegpu/rehearsal/proof"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// firstJob gives each contender an empty cluster of the same kind, since CRDs outlive their charts.
func (b *bench) firstJob(ctx context.Context) error {
	var ours seconds
	var queues []map[string]any
	err := b.onEmptyCluster(ctx, func(s *session.Session) error {
		if err := s.Unset("gkegpu:workloads"); err != nil {
			return err
		}
		plan, err := s.Plan()
		if err != nil {
			return err
		}
		for _, object := range plan.Workloads.Objects {
			if strings.HasPrefix(object.GetAPIVersion(), "kueue.x-k8s.io/") {
				queues = append(queues, object.Object)
			}
		}
		ours, err = untilJobRuns(ctx, s, func() (usage, error) { return up(ctx, s, "--skip-preview") })
		return err
	})
	if err != nil {
		return err
	}
	chart, _, err := b.writeChart("queues", queues)
	if err != nil {
		return err
	}
	var theirs seconds
	for _, peer := range []struct {
		sleep time.Duration
		goal  float64
	}{{b.sleep, 0.25}, {0, 0.5}} {
		err := b.withBatchModule(ctx, chart, peer.sleep, func(batch *tofu) (err error) {
			theirs, err = untilJobRuns(ctx, batch.session, func() (usage, error) { return batch.apply(ctx) })
			return err
		})
		if err != nil {
			return err
		}
		beside := fmt.Sprintf("OpenTofu, Helm releases, %.0f s sleep", peer.sleep.Seconds())
		compare("Empty cluster to first admitted job", ours, beside, theirs, peer.goal)
	}
	return b.withBatchModule(ctx, chart, 0, func(batch *tofu) error {
		floor, err := batch.apply(ctx, "-target", "helm_release.kueue")
		if err == nil {
			compare("Its floor: Helm installing Kueue's chart, and nothing else", floor.wall, "the same", theirs, 0)
		}
		return err
	})
}

func (b *bench) withBatchModule(ctx context.Context, queueChart string, sleep time.Duration, part func(*tofu) error) error {
	return b.onEmptyCluster(ctx, func(s *session.Session) error {
		batch, err := b.newTofu(ctx, s, "batch", map[string]any{
			"sleep":  sleep.Seconds(),
			"charts": map[string]string{"kueue": s.Tools.Charts["kueue"], "jobset": s.Tools.Charts["jobset"], "queues": queueChart},
		})
		if err != nil {
			return err
		}
		return part(batch)
	})
}

func untilJobRuns(ctx context.Context, s *session.Session, install func() (usage, error)) (seconds, error) {
	kube, err := s.Kube()
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if _, err := install(); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	err = proof.RunGPUJob(ctx, kube)
	return since(start), err
}
