package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// Admission submits two jobs to the stack's queues.
func Admission() Proof {
	return Proof{
		Claim: "the real Kueue admits a job that asks for GPU, CPU and memory, and holds one above the quota",
		Applies: func(plan *config.Plan) bool {
			return len(plan.GPUPools) > 0 && slices.ContainsFunc(plan.Workloads.Objects,
				func(object manifests.Object) bool { return object.GetKind() == "LocalQueue" })
		},
		Check: checkAdmission,
	}
}

func checkAdmission(ctx context.Context, s *Stack) (string, error) {
	queue, total, err := gpuQueue(ctx, s.Kube)
	note := ""
	if errors.Is(err, errNoGPUQuota) && len(s.Plan.Inference.Held) > 0 {
		note = "serving held every GPU, so an update freed some first; "
		if err := s.serveLess(ctx); err != nil {
			return "", err
		}
		queue, total, err = gpuQueue(ctx, s.Kube)
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%sin queue %s/%s, 1 GPU ran and %d waited", note, queue.Namespace, queue.Name, total+1), errors.Join(
		withJob(ctx, s.Kube, gpuJob(queue, "above-quota", total+1), isHeld),
		RunGPUJob(ctx, s.Kube),
	)
}

// RunGPUJob submits a one-GPU job to a queue that has room for it, and removes it once it runs.
func RunGPUJob(ctx context.Context, kube *session.Kube) error {
	queue, _, err := gpuQueue(ctx, kube)
	if err != nil {
		return err
	}
	return withJob(ctx, kube, gpuJob(queue, "within-quota", 1), isRunning)
}

// serveLess gives GPUs back to Kueue as a user would.
func (s *Stack) serveLess(ctx context.Context) error {
	settings, err := s.Settings()
	if err != nil {
		return err
	}
	if replicas := settings.Inference.Models[0].Replicas; replicas != nil && *replicas > 1 {
		err = s.Set("gkegpu:inference.models[0].replicas", *replicas-1)
	} else {
		err = s.Unset("gkegpu:inference.models")
	}
	if err != nil {
		return err
	}
	_, err = s.Up(ctx)
	return err
}

// The fields of Kueue's objects that this proof reads.
type (
	localQueue struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              struct{ ClusterQueue string }
	}
	clusterQueue struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              struct {
			ResourceGroups []struct {
				Flavors []struct{ Resources []flavorQuota }
			}
		}
	}
	flavorQuota struct {
		Name         corev1.ResourceName
		NominalQuota resource.Quantity
	}
	workload struct {
		metav1.ObjectMeta `json:"metadata"`
		Status            struct{ Conditions []metav1.Condition }
	}
)

func (q clusterQueue) gpus() (total int64) {
	for _, group := range q.Spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Resources {
				if quota.Name == gpuResource {
					total += quota.NominalQuota.Value()
				}
			}
		}
	}
	return total
}

var errNoGPUQuota = errors.New("no LocalQueue leads to any GPU quota")

// gpuQueue returns a queue that has GPU quota, and the quota of all queues together, which no
// borrowing can exceed.
func gpuQueue(ctx context.Context, kube *session.Kube) (localQueue, int64, error) {
	clusterQueues, err := session.ListAs[clusterQueue](ctx, kube, "clusterqueues.kueue.x-k8s.io", "")
	if err != nil {
		return localQueue{}, 0, err
	}
	quota, total := map[string]int64{}, int64(0)
	for _, queue := range clusterQueues {
		quota[queue.Name] = queue.gpus()
		total += queue.gpus()
	}
	localQueues, err := session.ListAs[localQueue](ctx, kube, "localqueues.kueue.x-k8s.io", "")
	if err != nil {
		return localQueue{}, 0, err
	}
	for _, queue := range localQueues {
		if quota[queue.Spec.ClusterQueue] > 0 {
			return queue, total, nil
		}
	}
	return localQueue{}, 0, errNoGPUQuota
}

// gpuJob is a job of one-GPU pods. Only Kueue's webhook suspends it.
func gpuJob(queue localQueue, name string, pods int64) *batchv1.Job {
	asked := corev1.ResourceList{
		gpuResource:           resource.MustParse("1"),
		corev1.ResourceCPU:    resource.MustParse("100m"),
		corev1.ResourceMemory: resource.MustParse("128Mi"),
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: name + "-",
			Namespace:    queue.Namespace,
			Labels:       map[string]string{"kueue.x-k8s.io/queue-name": queue.Name},
		},
		Spec: batchv1.JobSpec{
			Parallelism: new(int32(pods)),
			Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
				RestartPolicy: corev1.RestartPolicyNever,
				// A pool's own taints are its owner's to tolerate.
				Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
				Containers: []corev1.Container{
					{Name: "train", Image: "example.com/train:1", Resources: corev1.ResourceRequirements{Limits: asked}},
				},
			}},
		},
	}
}

// withJob creates a job, waits until check is content with it and its workload, and removes it.
func withJob(ctx context.Context, kube *session.Kube, job *batchv1.Job, check func(*batchv1.Job, []metav1.Condition) error) error {
	jobs := kube.BatchV1().Jobs(job.Namespace)
	job, err := jobs.Create(ctx, job, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = session.Eventually(ctx, func() error {
		current, err := jobs.Get(ctx, job.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		workloads, err := session.ListAs[workload](ctx, kube, "workloads.kueue.x-k8s.io", job.Namespace)
		if err != nil {
			return err
		}
		for _, w := range workloads {
			if metav1.IsControlledBy(&w, job) {
				return check(current, w.Status.Conditions)
			}
		}
		return fmt.Errorf("the job %s has no Workload", job.Name)
	})
	return errors.Join(err, kube.Delete(context.WithoutCancel(ctx), "jobs.batch", job.Namespace, job.Name))
}

func isRunning(job *batchv1.Job, conditions []metav1.Condition) error {
	if !meta.IsStatusConditionTrue(conditions, "Admitted") {
		return fmt.Errorf("the job within the quota was not admitted: %s", kueueSays(conditions))
	}
	if job.Status.Ready == nil || *job.Status.Ready == 0 {
		return errors.New("the job within the quota was admitted, but its pod does not run")
	}
	return nil
}

func isHeld(job *batchv1.Job, conditions []metav1.Condition) error {
	reason := kueueSays(conditions)
	if !*job.Spec.Suspend || !strings.Contains(reason, "quota for "+string(gpuResource)) {
		return fmt.Errorf("the job above the quota is not held for want of GPU quota: %s", reason)
	}
	return nil
}

func kueueSays(conditions []metav1.Condition) string {
	if condition := meta.FindStatusCondition(conditions, "QuotaReserved"); condition != nil {
		return condition.Message
	}
	return "Kueue has not considered it"
}
