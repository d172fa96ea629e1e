package main

import (
	"context"
	"errors"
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
	return errors.Join(b.firstJobBeside(ctx, ours, queues, b.sleep, 0.25), b.firstJobBeside(ctx, ours, queues, 0, 0.5))
}

func (b *bench) firstJobBeside(ctx context.Context, ours seconds, queues []map[string]any, sleep time.Duration, goal float64) error {
	chart, _, err := b.writeChart("queues", queues)
	if err != nil {
		return err
	}
	return b.onEmptyCluster(ctx, func(s *session.Session) error {
		batch, err := b.newTofu(ctx, s, "batch", map[string]any{
			"sleep":  sleep.Seconds(),
			"charts": map[string]string{"kueue": s.Tools.Charts["kueue"], "jobset": s.Tools.Charts["jobset"], "queues": chart},
		})
		if err != nil {
			return err
		}
		theirs, err := untilJobRuns(ctx, s, func() (usage, error) { return batch.apply(ctx) })
		if err != nil {
			return err
		}
		beside := fmt.Sprintf("OpenTofu, Helm releases, %.0f s sleep", sleep.Seconds())
		compare("Empty cluster to first admitted job", ours, beside, theirs, goal)
		return nil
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
