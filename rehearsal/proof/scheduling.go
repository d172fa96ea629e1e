package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/gkegpu/gkegpu/rehearsal/session"
)

const gpuResource corev1.ResourceName = "nvidia.com/gpu"

// Scheduling looks at where the stack's pods went.
func Scheduling() Proof {
	return Proof{
		Claim: "the real scheduler bound every pod, GPU pods to GPU nodes and no controller to one",
		Check: func(ctx context.Context, s *Stack) (string, error) {
			var pods []corev1.Pod
			err := session.Eventually(ctx, func() (err error) {
				if pods, err = boundPods(ctx, s.Kube); err != nil {
					return err
				}
				return errors.Join(noPodIsMissing(ctx, s.Kube), boundByScheduler(ctx, s.Kube, pods))
			})
			if err != nil {
				return "", err
			}
			return s.checkPlacement(ctx, pods)
		},
	}
}

// boundPods returns the pods that are on a node. Its error names those that wait for one.
func boundPods(ctx context.Context, kube *session.Kube) ([]corev1.Pod, error) {
	pods, err := kube.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var bound []corev1.Pod
	var waiting []string
	for _, pod := range pods.Items {
		switch {
		case pod.DeletionTimestamp != nil, len(pod.Spec.SchedulingGates) > 0: // Not the scheduler's to place.
		case pod.Spec.NodeName != "":
			bound = append(bound, pod)
		default:
			waiting = append(waiting, fmt.Sprintf("%s/%s (%s)", pod.Namespace, pod.Name, schedulerSays(pod)))
		}
	}
	if len(waiting) > 0 {
		return nil, fmt.Errorf("no node takes pod %s", some(waiting))
	}
	return bound, nil
}

func schedulerSays(pod corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled {
			return condition.Message
		}
	}
	return "not yet seen by the scheduler"
}

// noPodIsMissing finds pods that were refused before the scheduler could see them.
func noPodIsMissing(ctx context.Context, kube *session.Kube) error {
	deployments, err := kube.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, d := range deployments.Items {
		if d.Status.UpdatedReplicas < *d.Spec.Replicas {
			return fmt.Errorf("the Deployment %s/%s has %d of its %d pods", d.Namespace, d.Name, d.Status.UpdatedReplicas, *d.Spec.Replicas)
		}
	}
	daemonSets, err := kube.AppsV1().DaemonSets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, d := range daemonSets.Items {
		if have, want := d.Status.CurrentNumberScheduled, d.Status.DesiredNumberScheduled; have < want {
			return fmt.Errorf("the DaemonSet %s/%s has %d of its %d pods", d.Namespace, d.Name, have, want)
		}
	}
	return nil
}

// boundByScheduler wants the scheduler's own word for each binding.
func boundByScheduler(ctx context.Context, kube *session.Kube, pods []corev1.Pod) error {
	events, err := kube.CoreV1().Events("").List(ctx, metav1.ListOptions{
		FieldSelector: "reason=Scheduled,reportingComponent=" + corev1.DefaultSchedulerName,
	})
	if err != nil {
		return err
	}
	scheduled := sets.New[types.UID]()
	for _, event := range events.Items {
		scheduled.Insert(event.InvolvedObject.UID)
	}
	for _, pod := range pods {
		if !scheduled.Has(pod.UID) {
			return fmt.Errorf("pod %s/%s is on %s, but the scheduler did not put it there", pod.Namespace, pod.Name, pod.Spec.NodeName)
		}
	}
	return nil
}

func (s *Stack) checkPlacement(ctx context.Context, pods []corev1.Pod) (string, error) {
	nodes, err := s.Kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	gpuNodes := sets.New[string]()
	for _, node := range nodes.Items {
		if hasGPUs(node.Status.Allocatable) {
			gpuNodes.Insert(node.Name)
		}
	}
	gpuPods, controllers, usedGPUNodes := 0, 0, sets.New[string]()
	for _, pod := range pods {
		onGPUNode := gpuNodes.Has(pod.Spec.NodeName)
		switch {
		case hasGPUs(resourcehelper.PodRequests(&pod, resourcehelper.PodResourcesOptions{})):
			if !onGPUNode {
				return "", fmt.Errorf("pod %s/%s asks for GPUs and is on %s, which has none", pod.Namespace, pod.Name, pod.Spec.NodeName)
			}
			gpuPods++
			usedGPUNodes.Insert(pod.Spec.NodeName)
		case s.isController(&pod):
			if onGPUNode {
				return "", fmt.Errorf("controller %s/%s is on the GPU node %s", pod.Namespace, pod.Name, pod.Spec.NodeName)
			}
			controllers++
		}
	}
	return fmt.Sprintf("%s: %d with GPUs on %s, %s on nodes without",
		count(len(pods), "pod"), gpuPods, count(usedGPUNodes.Len(), "GPU node"), count(controllers, "controller")), nil
}

func hasGPUs(resources corev1.ResourceList) bool {
	gpus := resources[gpuResource]
	return gpus.Sign() > 0
}

// isController is true of a Deployment's pod in a namespace of the charts or of the gateway.
func (s *Stack) isController(pod *corev1.Pod) bool {
	var namespaces []string
	for _, chart := range slices.Concat(s.Plan.Workloads.Charts, s.Plan.Inference.Charts) {
		namespaces = append(namespaces, chart.Namespace)
	}
	for _, object := range s.Plan.Inference.Objects {
		namespaces = append(namespaces, object.GetNamespace())
	}
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == "ReplicaSet" && slices.Contains(namespaces, pod.Namespace)
}
