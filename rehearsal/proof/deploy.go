package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// FirstPreview previews a stack that has never been up.
func FirstPreview() Proof {
	return Proof{
		Claim:     "the first preview passes, and creates nothing",
		Essential: true,
		compiles:  true,
		Check: func(ctx context.Context, s *Stack) (evidence string, err error) {
			if s.firstPreview, err = s.Preview(ctx); err != nil {
				return "", err
			}
			if made := s.Cloud.Resources(); len(made) > 0 {
				return "", fmt.Errorf("it created %s", made[0].ID)
			}
			return fmt.Sprintf("%d resources planned", len(created(s.firstPreview))), nil
		},
	}
}

// OneUp deploys the stack.
func OneUp() Proof {
	return Proof{
		Claim:     "one pulumi up succeeds",
		Essential: true,
		Check: func(ctx context.Context, s *Stack) (evidence string, err error) {
			if s.firstUp, err = s.Up(ctx); err != nil {
				return "", s.withWhatWasAwaited(ctx, s.firstUp, err)
			}
			if s.Kube, err = s.Session.Kube(); err != nil {
				return "", err
			}
			evidence = fmt.Sprintf("%d resources created", len(created(s.firstUp)))
			if s.WebhookDelay > 0 && slices.Contains(s.chartNames(), "kueue") {
				evidence += fmt.Sprintf(", with Kueue's webhook answering %s after its pod was Ready", s.WebhookDelay)
			}
			return evidence, nil
		},
	}
}

// withWhatWasAwaited explains an update that ran out of time, since pulumi then says only that it
// was interrupted.
func (s *Stack) withWhatWasAwaited(ctx context.Context, update session.Result, err error) error {
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	err = context.Cause(ctx)
	if awaited := unfinished(update); len(awaited) > 0 {
		err = fmt.Errorf("%w, waiting for %s", err, some(awaited))
	}
	if kube, kubeErr := s.Session.Kube(); kubeErr == nil {
		_, unbound := boundPods(context.WithoutCancel(ctx), kube)
		err = errors.Join(err, unbound)
	}
	return err
}

// CompletePreview compares what FirstPreview planned with what OneUp created.
func CompletePreview() Proof {
	return Proof{
		Claim: "the first preview listed everything that up created",
		Check: func(_ context.Context, s *Stack) (string, error) {
			planned, made := created(s.firstPreview), created(s.firstUp)
			if missing := without(made, planned); len(missing) > 0 {
				return "", fmt.Errorf("the preview left out %s", some(describe(missing)))
			}
			if extra := without(planned, made); len(extra) > 0 {
				return "", fmt.Errorf("up did not create %s", some(describe(extra)))
			}
			return fmt.Sprintf("the same %d resources", len(made)), nil
		},
	}
}

// NoChange previews a stack that is up.
func NoChange() Proof {
	return Proof{
		Claim: "a second preview shows no change",
		Check: func(ctx context.Context, s *Stack) (string, error) {
			preview, err := s.Preview(ctx)
			if err != nil {
				return "", err
			}
			var changes []string
			for _, step := range preview.Changes() {
				changes = append(changes, step.String())
			}
			if len(changes) > 0 {
				return "", fmt.Errorf("it would %s", some(changes))
			}
			return "", nil
		},
	}
}

// created returns the cloud resources, releases and objects that an operation creates.
func created(operation session.Result) []resource.URN {
	var urns []resource.URN
	for _, step := range operation.Steps {
		urn := resource.URN(step.URN)
		if step.Op == apitype.OpCreate && step.State().Custom && urn.Type().Package() != "pulumi" {
			urns = append(urns, urn)
		}
	}
	return urns
}

func without(urns, others []resource.URN) []resource.URN {
	return slices.DeleteFunc(slices.Clone(urns), func(urn resource.URN) bool { return slices.Contains(others, urn) })
}

func describe(urns []resource.URN) []string {
	names := make([]string, len(urns))
	for i, urn := range urns {
		names[i] = session.Describe(urn)
	}
	return names
}

// chartNames are those of the charts that the stack installs.
func (s *Stack) chartNames() []string {
	var names []string
	for _, chart := range slices.Concat(s.Plan.Workloads.Charts, s.Plan.Inference.Charts) {
		names = append(names, chart.Name)
	}
	return names
}
