package kubelet

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// killedExitCode is that of a process that SIGTERM ended.
const killedExitCode = 143

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func waitingStatus(pod *corev1.Pod, cause error) *corev1.PodStatus {
	return newStatus(pod, corev1.PodPending, func(string) containerState {
		return containerState{waiting: &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: cause.Error()}}
	})
}

func runningStatus(pod *corev1.Pod, running *runningPod) *corev1.PodStatus {
	status := newStatus(pod, corev1.PodRunning, func(name string) containerState {
		if container := running.containers[name]; container != nil {
			return container.currentState()
		}
		return containerState{ready: true}
	})
	status.PodIP, status.PodIPs = running.ip.String(), []corev1.PodIP{{IP: running.ip.String()}}
	return status
}

// exitedStatus is that of a pod whose containers end by themselves. One that must always run is in a crash loop.
func exitedStatus(pod *corev1.Pod, code int32) *corev1.PodStatus {
	if pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		return terminatedStatus(pod, code)
	}
	return newStatus(pod, corev1.PodRunning, func(string) containerState {
		return crashed(1, fmt.Errorf("the container exits with code %d", code))
	})
}

func terminatedStatus(pod *corev1.Pod, code int32) *corev1.PodStatus {
	phase := corev1.PodSucceeded
	if code != 0 {
		phase = corev1.PodFailed
	}
	return newStatus(pod, phase, func(string) containerState { return containerState{exitCode: &code} })
}

// containerState is that of a running container, unless waiting or exitCode is set.
type containerState struct {
	waiting  *corev1.ContainerStateWaiting
	exitCode *int32
	restarts int32
	ready    bool
	// unready says which probe fails.
	unready string
}

func crashed(restarts int32, cause error) containerState {
	return containerState{restarts: restarts, waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: cause.Error()}}
}

func (s containerState) status(spec corev1.Container, since metav1.Time) corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Ready: s.ready, RestartCount: s.restarts}
	switch {
	case s.waiting != nil:
		status.State.Waiting = s.waiting
	case s.exitCode != nil:
		status.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: *s.exitCode, Reason: "Completed", StartedAt: since, FinishedAt: since}
		if *s.exitCode != 0 {
			status.State.Terminated.Reason = "Error"
		}
	default:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: since}
	}
	status.Started = new(status.State.Running != nil)
	return status
}

func newStatus(pod *corev1.Pod, phase corev1.PodPhase, stateOf func(container string) containerState) *corev1.PodStatus {
	status := pod.Status.DeepCopy()
	status.Phase, status.InitContainerStatuses, status.ContainerStatuses = phase, nil, nil
	if status.StartTime == nil {
		status.StartTime = new(metav1.Now())
	}
	for _, spec := range pod.Spec.InitContainers {
		state := containerState{exitCode: new(int32(0)), ready: true}
		if sidecar := spec.RestartPolicy != nil; sidecar || phase == corev1.PodPending {
			state = stateOf(spec.Name)
		}
		status.InitContainerStatuses = append(status.InitContainerStatuses, state.status(spec, *status.StartTime))
	}
	ready, why := true, ""
	for _, spec := range pod.Spec.Containers {
		state := stateOf(spec.Name)
		status.ContainerStatuses = append(status.ContainerStatuses, state.status(spec, *status.StartTime))
		ready, why = ready && state.ready, why+state.unready
	}
	setCondition(status, corev1.PodInitialized, phase != corev1.PodPending, "")
	setCondition(status, corev1.ContainersReady, ready, why)
	setCondition(status, corev1.PodReady, ready, why)
	return status
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, why string) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	if !holds {
		condition.Status, condition.Reason, condition.Message = corev1.ConditionFalse, "ContainersNotReady", why
	}
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		status.Conditions = append(status.Conditions, condition)
		return
	}
	if status.Conditions[i].Status == condition.Status {
		condition.LastTransitionTime = status.Conditions[i].LastTransitionTime
	}
	status.Conditions[i] = condition
}
