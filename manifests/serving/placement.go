package serving

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pack has pods that take part of a node prefer one that already serves. Left alone, the scheduler
// spreads them, until no node is whole for a larger model or a training job.
func Pack(pod *corev1.PodTemplateSpec) {
	affinity(pod).PreferredDuringSchedulingIgnoredDuringExecution = []corev1.WeightedPodAffinityTerm{{
		Weight: 100,
		PodAffinityTerm: corev1.PodAffinityTerm{
			TopologyKey:   corev1.LabelHostname,
			LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{nameLabel: pod.Labels[nameLabel]}},
		},
	}}
	// Any constraint of our own also turns off the default one, which spreads by node.
	pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew:           1,
		TopologyKey:       corev1.LabelTopologyZone,
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     &metav1.LabelSelector{MatchLabels: serverLabels(pod.Labels[instanceLabel])},
	}}
}

// Gather keeps the pods of each multi-node replica on nodes that agree in a label.
func Gather(pod *corev1.PodTemplateSpec, nodeLabel string) {
	affinity(pod).RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{{
		TopologyKey:    nodeLabel,
		LabelSelector:  &metav1.LabelSelector{MatchLabels: serverLabels(pod.Labels[instanceLabel])},
		MatchLabelKeys: []string{"leaderworkerset.sigs.k8s.io/group-index"},
	}}
}

// RunAfter has a shell run a line of ours before it becomes vLLM. The arguments pass through unread.
func RunAfter(pod *corev1.PodTemplateSpec, line string) {
	pod.Spec.Containers[0].Command = []string{"bash", "-c", line + ` && exec vllm serve "$@"`, "vllm"}
}

func affinity(pod *corev1.PodTemplateSpec) *corev1.PodAffinity {
	if pod.Spec.Affinity == nil {
		pod.Spec.Affinity = &corev1.Affinity{}
	}
	pod.Spec.Affinity.PodAffinity = &corev1.PodAffinity{}
	return pod.Spec.Affinity.PodAffinity
}
