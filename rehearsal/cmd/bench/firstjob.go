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
	var ours, sleeping, sleepless, floor samples
	var queueChart string
	record := func(into *samples, s *session.Session, install func() (usage, error)) error {
		took, err := untilJobRuns(ctx, s, install)
		*into = append(*into, took)
		return err
	}
	withToolkitsOrder := func(into *samples, sleep time.Duration) error {
		return b.withBatchModule(ctx, queueChart, sleep, func(batch *tofu) error {
			return record(into, batch.session, func() (usage, error) { return batch.apply(ctx) })
		})
	}
	err := b.repeat(
		func() error {
			return b.onEmptyCluster(ctx, func(s *session.Session) (err error) {
				if queueChart, err = b.enableQueues(s); err != nil {
					return err
				}
				return record(&ours, s, func() (usage, error) { return up(ctx, s, "--skip-preview") })
			})
		},
		func() error { return withToolkitsOrder(&sleeping, b.sleep) },
		func() error { return withToolkitsOrder(&sleepless, 0) },
		func() error {
			return b.withBatchModule(ctx, queueChart, 0, func(batch *tofu) error {
				took, err := batch.apply(ctx, "-target", "helm_release.kueue")
				floor = append(floor, took.wall)
				return err
			})
		},
	)
	if err != nil {
		return err
	}
	const what = "Empty cluster to first admitted job"
	compare(what, ours.median(), fmt.Sprintf("OpenTofu, Helm releases, %.0f s sleep", b.sleep.Seconds()), sleeping.median(), 0.25)
	compare(what, ours.median(), "OpenTofu, Helm releases, no sleep", sleepless.median(), 0.5)
	compare("Its floor: Helm installing Kueue's chart, and nothing else", floor.median(), "the same", sleepless.median(), 0)
	return nil
}

// enableQueues puts Kueue and JobSet into the stack, and returns its queues as a chart for OpenTofu.
func (b *bench) enableQueues(s *session.Session) (string, error) {
	if err := s.Unset("gkegpu:workloads"); err != nil {
		return "", err
	}
	plan, err := s.Plan()
	if err != nil {
		return "", err
	}
	var queues []map[string]any
	for _, object := range plan.Workloads.Objects {
		if strings.HasPrefix(object.GetAPIVersion(), "kueue.x-k8s.io/") {
			queues = append(queues, object.Object)
		}
	}
	chart, _, err := b.writeChart("queues", queues)
	return chart, err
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
