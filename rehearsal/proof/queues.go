package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// ScaleFromZero submits a job to a pool that has no node. It must come before any other proof that submits one.
func ScaleFromZero() Proof {
	empty := func(plan *config.Plan) int {
		return slices.IndexFunc(plan.GPUPools, func(pool config.GPUPoolPlan) bool {
			return pool.Autoscaled && pool.MinNodes == 0 && isOpenToOneJob(plan, pool)
		})
	}
	return Proof{
		Claim:   "the real Kueue admits a job on a pool that has no nodes yet",
		Applies: func(plan *config.Plan) bool { return empty(plan) >= 0 },
		Check: func(ctx context.Context, s *Stack) (string, error) {
			pool := s.Plan.GPUPools[empty(s.Plan)]
			nodes, err := s.Kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: poolLabel + "=" + pool.Name})
			if err != nil {
				return "", err
			}
			if len(nodes.Items) > 0 {
				return "", fmt.Errorf("pool %s has %s already", pool.Name, count(len(nodes.Items), "node"))
			}
			queues, err := queuesTo(ctx, s.Kube, pool)
			if err != nil {
				return "", err
			}
			return "pool " + pool.Name + " grew from zero, and the job ran", withJob(ctx, s.Kube, nodeJob(queues[0], pool, "first", 1), isRunning)
		},
	}
}

// Preemption has the team with the least share take a whole pool, and the one with the most take a node back.
func Preemption() Proof {
	const mostNodes = 64 // each is a pod to simulate
	return Proof{
		Claim: "a high-priority job preempts one that borrows from its team",
		Applies: func(plan *config.Plan) bool {
			return len(plan.GPUPools) == 1 && isOpenToOneJob(plan, plan.GPUPools[0]) && highestPriority(plan) != "" &&
				len(objectsOfKind(plan, "ClusterQueue")) > 1 && plan.GPUPools[0].MaxNodes > 1 && plan.GPUPools[0].MaxNodes <= mostNodes
		},
		Check: func(ctx context.Context, s *Stack) (string, error) {
			pool := s.Plan.GPUPools[0]
			queues, err := queuesTo(ctx, s.Kube, pool)
			if err != nil {
				return "", err
			}
			owner, borrower := queues[0], queues[len(queues)-1]
			urgent := nodeJob(owner, pool, "urgent", 1)
			urgent.Labels["kueue.x-k8s.io/priority-class"] = highestPriority(s.Plan)
			return fmt.Sprintf("%s had all %s until %s wanted one", borrower.Spec.ClusterQueue, count(pool.MaxNodes, "node"), owner.Spec.ClusterQueue),
				preempt(ctx, s.Kube, nodeJob(borrower, pool, "borrowing", pool.MaxNodes), urgent)
		},
	}
}

func preempt(ctx context.Context, kube *session.Kube, borrowing, urgent *batchv1.Job) error {
	borrowing, err := kube.BatchV1().Jobs(borrowing.Namespace).Create(ctx, borrowing, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = session.Eventually(ctx, func() error {
		conditions, err := conditionsOf(ctx, kube, borrowing.Namespace, borrowing.Name)
		return cmp.Or(err, isAdmitted(borrowing.Name, conditions))
	})
	if err == nil {
		err = withJob(ctx, kube, urgent, func(job *batchv1.Job, ofUrgent []metav1.Condition) error {
			conditions, err := conditionsOf(ctx, kube, borrowing.Namespace, borrowing.Name)
			if preempted := meta.FindStatusCondition(conditions, "Preempted"); err == nil && (preempted == nil || preempted.Status != metav1.ConditionTrue) {
				err = errors.New("the borrowing job was not preempted: " + kueueSays(ofUrgent))
			}
			return cmp.Or(err, isRunning(job, ofUrgent))
		})
	}
	return errors.Join(err, kube.Delete(context.WithoutCancel(ctx), "jobs.batch", borrowing.Namespace, borrowing.Name))
}

func objectsOfKind(plan *config.Plan, kind string) []manifests.Object {
	return slices.DeleteFunc(slices.Clone(plan.Workloads.Objects), func(object manifests.Object) bool {
		return object.GetKind() != kind || object.Source != ""
	})
}

// highestPriority names a class above that of a job which names none, if there is one.
func highestPriority(plan *config.Plan) (name string) {
	var highest int64
	for _, class := range objectsOfKind(plan, "WorkloadPriorityClass") {
		if value, _, _ := unstructured.NestedInt64(class.Object, "value"); value > highest {
			name, highest = class.GetName(), value
		}
	}
	return name
}

// queuesTo lists the LocalQueues that lead to a pool, from the largest GPU quota to the smallest.
func queuesTo(ctx context.Context, kube *session.Kube, pool config.GPUPoolPlan) ([]localQueue, error) {
	clusterQueues, err := session.ListAs[clusterQueue](ctx, kube, "clusterqueues.kueue.x-k8s.io", "")
	if err != nil {
		return nil, err
	}
	quota := map[string]int64{}
	for _, queue := range clusterQueues {
		quota[queue.Name] = queue.gpus()
	}
	queues, err := session.ListAs[localQueue](ctx, kube, "localqueues.kueue.x-k8s.io", "")
	if err != nil {
		return nil, err
	}
	if queues = slices.DeleteFunc(queues, func(queue localQueue) bool { return queue.Name != pool.QueueName() }); len(queues) == 0 {
		return nil, fmt.Errorf("there is no LocalQueue %s", pool.QueueName())
	}
	slices.SortStableFunc(queues, func(a, b localQueue) int { return cmp.Compare(quota[b.Spec.ClusterQueue], quota[a.Spec.ClusterQueue]) })
	return queues, nil
}

// nodeJob takes whole nodes of a pool.
func nodeJob(queue localQueue, pool config.GPUPoolPlan, name string, nodes int) *batchv1.Job {
	job := gpuJob(queue, name, int64(nodes))
	pod := &job.Spec.Template.Spec
	pod.NodeSelector = map[string]string{"gkegpu/flavor": pool.Flavor.Name}
	pod.Containers[0].Resources.Limits[gpuResource] = *resource.NewQuantity(int64(pool.Devices), resource.DecimalSI)
	return job
}

// conditionsOf gives those of the Workload that Kueue made for a Job or JobSet.
func conditionsOf(ctx context.Context, kube *session.Kube, namespace, name string) ([]metav1.Condition, error) {
	workloads, err := session.ListAs[workload](ctx, kube, "workloads.kueue.x-k8s.io", namespace)
	if err != nil {
		return nil, err
	}
	for _, w := range workloads {
		if owner := metav1.GetControllerOf(&w); owner != nil && owner.Name == name && w.DeletionTimestamp == nil {
			return w.Status.Conditions, nil
		}
	}
	return nil, fmt.Errorf("%s has no Workload", name)
}

func isAdmitted(name string, conditions []metav1.Condition) error {
	if !meta.IsStatusConditionTrue(conditions, "Admitted") {
		return fmt.Errorf("%s is not admitted: %s", name, kueueSays(conditions))
	}
	return nil
}
