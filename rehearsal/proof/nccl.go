package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// NCCLTest applies the stack's own NCCL tests, as a user would.
func NCCLTest() Proof {
	return Proof{
		Claim: "the NCCL test from the stack's outputs is admitted and bound, its claims resolve, and its networks are those of its nodes",
		Applies: func(plan *config.Plan) bool {
			return slices.ContainsFunc(plan.GPUPools, func(pool config.GPUPoolPlan) bool { return canTest(plan, pool) })
		},
		Check: func(ctx context.Context, s *Stack) (string, error) {
			var evidence []string
			for _, pool := range s.Plan.GPUPools {
				if !canTest(s.Plan, pool) {
					continue
				}
				test, err := s.ncclTestOf(ctx, pool)
				if err != nil {
					return "", err
				}
				line := ""
				err = test.during(ctx, s.Kube, func() (err error) {
					line, err = s.checkWired(ctx, test)
					return err
				})
				if err != nil {
					return "", fmt.Errorf("pool %s: %w", pool.Name, err)
				}
				evidence = append(evidence, pool.Name+": "+line)
			}
			return strings.Join(evidence, "; "), nil
		},
	}
}

// canTest is true of a pool that has an NCCL test, and that one job can have to itself.
func canTest(plan *config.Plan, pool config.GPUPoolPlan) bool {
	test, _ := pool.NCCLTest() // an error has stopped the preview by now
	return test != "" && hasChart(plan, "jobset") && isOpenToOneJob(plan, pool)
}

func hasChart(plan *config.Plan, name string) bool {
	return slices.ContainsFunc(plan.Workloads.Charts, func(chart manifests.Chart) bool { return chart.Name == name })
}

// isOpenToOneJob is true where Kueue runs, no model holds part of the pool, and every team may borrow.
func isOpenToOneJob(plan *config.Plan, pool config.GPUPoolPlan) bool {
	return hasChart(plan, "kueue") && len(plan.Inference.Held[pool.Name]) == 0 &&
		!slices.ContainsFunc(plan.Workloads.Objects, func(object manifests.Object) bool {
			return object.GetKind() == "ClusterQueue" && strings.Contains(fmt.Sprint(object.Object), "borrowingLimit")
		})
}

// ncclTest is one pool's part of the output: a JobSet, after the objects that it claims.
type ncclTest struct {
	objects []manifests.Object
	name    string
	nodes   int
}

func (t ncclTest) jobSet() *manifests.Object { return &t.objects[len(t.objects)-1] }

func (s *Stack) ncclTestOf(ctx context.Context, pool config.GPUPoolPlan) (ncclTest, error) {
	outputs, err := s.Outputs(ctx)
	if err != nil {
		return ncclTest{}, err
	}
	text, _ := outputs["ncclTest"].(string)
	objects, err := manifests.Decode("the output ncclTest", []byte(text))
	if err != nil {
		return ncclTest{}, err
	}
	start := 0
	for i, object := range objects {
		if object.GetKind() != "JobSet" {
			continue
		}
		test := ncclTest{objects: objects[start : i+1], name: object.GetName()}
		if job := test.jobSpec(); job != nil {
			selected, _, _ := unstructured.NestedString(job, "template", "spec", "nodeSelector", poolLabel)
			if nodes, _, _ := unstructured.NestedInt64(job, "parallelism"); selected == pool.Name {
				test.nodes = int(nodes)
				return test, nil
			}
		}
		start = i + 1
	}
	return ncclTest{}, fmt.Errorf("the output ncclTest has no JobSet for pool %s", pool.Name)
}

// jobSpec is the spec of the JobSet's Job, in place.
func (t ncclTest) jobSpec() map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(t.jobSet().Object, "spec", "replicatedJobs")
	jobs, _ := field.([]any)
	if len(jobs) == 0 {
		return nil
	}
	job, _ := jobs[0].(map[string]any)
	field, _, _ = unstructured.NestedFieldNoCopy(job, "template", "spec")
	spec, _ := field.(map[string]any)
	return spec
}

// resized is a copy under another name, its claims included, on so many nodes.
func (t ncclTest) resized(suffix string, nodes int) (ncclTest, error) {
	text, err := t.text()
	if err != nil {
		return t, err
	}
	other := ncclTest{name: t.name + suffix, nodes: nodes}
	if other.objects, err = manifests.Decode(other.name, []byte(strings.ReplaceAll(text, `"`+t.name, `"`+other.name))); err != nil {
		return t, err
	}
	job := other.jobSpec()
	job["parallelism"], job["completions"] = int64(nodes), int64(nodes)
	return other, nil
}

func (t ncclTest) text() (string, error) {
	var text strings.Builder
	for _, object := range t.objects {
		document, err := json.Marshal(object.Object)
		if err != nil {
			return "", err
		}
		text.WriteString("---\n" + string(document) + "\n")
	}
	return text.String(), nil
}

// during applies the test, calls then, and removes the test.
func (t ncclTest) during(ctx context.Context, kube *session.Kube, then func() error) error {
	text, err := t.text()
	if err == nil {
		err = kube.Apply(ctx, text)
	}
	if err == nil {
		err = then()
	}
	for _, object := range slices.Backward(t.objects) {
		resource := strings.ToLower(object.GetKind()) + "s." + object.GroupKind().Group
		err = errors.Join(err, kube.Delete(context.WithoutCancel(ctx), resource, object.GetNamespace(), object.GetName()))
	}
	return err
}

// run is during, for a condition that must come to hold.
func (t ncclTest) run(ctx context.Context, kube *session.Kube, check func() error) error {
	return t.during(ctx, kube, func() error { return session.Eventually(ctx, check) })
}

// conditions are those of the test's Workload.
func (t ncclTest) conditions(ctx context.Context, kube *session.Kube) ([]metav1.Condition, error) {
	return conditionsOf(ctx, kube, t.jobSet().GetNamespace(), t.name)
}

// running returns the test's pods once Kueue has admitted it and all of them run.
func (t ncclTest) running(ctx context.Context, kube *session.Kube) ([]corev1.Pod, error) {
	conditions, err := t.conditions(ctx, kube)
	if err == nil {
		err = isAdmitted(t.name, conditions)
	}
	if err != nil {
		return nil, err
	}
	pods, err := kube.CoreV1().Pods(t.jobSet().GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: "jobset.sigs.k8s.io/jobset-name=" + t.name})
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if pod.Status.Phase != corev1.PodRunning {
			return nil, fmt.Errorf("pod %s does not run: %s", pod.Name, schedulerSays(pod))
		}
	}
	if len(pods.Items) != t.nodes {
		return nil, fmt.Errorf("%s has %d of its %d pods", t.name, len(pods.Items), t.nodes)
	}
	return pods.Items, nil
}
