package proof

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// NodeSoftware compares where the DaemonSets run with what Google's guides say each machine needs.
func NodeSoftware() Proof {
	return Proof{
		Claim: "each DaemonSet of the node software runs on exactly the nodes that need it",
		Applies: func(plan *config.Plan) bool {
			return slices.ContainsFunc(plan.GPUPools, func(pool config.GPUPoolPlan) bool { return pool.MinNodes > 0 })
		},
		Check: func(ctx context.Context, s *Stack) (evidence string, err error) {
			settings, err := s.Settings()
			if err != nil {
				return "", err
			}
			attachments, err := s.attachments()
			if err != nil {
				return "", err
			}
			err = session.Eventually(ctx, func() (err error) {
				evidence, err = checkDaemons(ctx, s.Kube, daemonNeeds(settings.Workloads.NodeSoftware, attachments))
				return err
			})
			return evidence, err
		},
	}
}

// daemonNeeds tells, for each DaemonSet whose placement the stack leaves to us, which nodes need it.
// It goes by what GKE says of a node, and not by the labels that our DaemonSets select.
func daemonNeeds(software config.NodeSoftware, attachments map[string][]attachment) map[string]func(*corev1.Node) bool {
	isOneOf := func(node *corev1.Node, types ...string) bool {
		return slices.Contains(types, strings.TrimSuffix(node.Labels[corev1.LabelInstanceTypeStable], "-nolssd"))
	}
	withGPUNetworks := func(types ...string) func(*corev1.Node) bool {
		return func(node *corev1.Node) bool {
			return isOneOf(node, types...) && len(attachments[node.Labels[nodePoolLabel]]) > 0
		}
	}
	withoutGKEDriver := func(node *corev1.Node) bool { return node.Labels["gke-no-default-nvidia-gpu-device-plugin"] == "true" }

	needs := map[string]func(*corev1.Node) bool{"nvidia-driver-installer": withoutGKEDriver}
	add := func(name string, enabled *bool, overrides map[string]any, need func(*corev1.Node) bool) {
		if (enabled == nil || *enabled) && overrides == nil {
			needs[name] = need
		}
	}
	add("nccl-tcpx-installer", software.TCPX.Enabled, software.TCPX.Affinity, withGPUNetworks("a3-highgpu-8g"))
	add("nccl-tcpxo-installer", software.TCPXO.Enabled, software.TCPXO.Affinity, withGPUNetworks("a3-megagpu-8g"))
	add("device-injector", software.DeviceInjector.Enabled, software.DeviceInjector.Affinity, withGPUNetworks("a3-highgpu-8g", "a3-megagpu-8g"))
	add("nccl-rdma-installer", software.GIB.Enabled, software.GIB.Affinity, withGPUNetworks("a3-ultragpu-8g", "a4-highgpu-8g"))
	add("nccl-rdma-installer-arm64", software.GIBArm64.Enabled, software.GIBArm64.Affinity, withGPUNetworks("a4x-highgpu-4g"))
	add("asapd-lite", software.AsapdLite.Enabled, software.AsapdLite.Affinity, withGPUNetworks("a4x-maxgpu-4g-metal"))
	add("nvidia-dra-driver-gpu-kubelet-plugin", software.DRADriver.Enabled, software.DRADriver.Values,
		func(node *corev1.Node) bool { return isOneOf(node, "a4x-highgpu-4g", "a4x-maxgpu-4g-metal") })
	add("gpu-operator-node-feature-discovery-worker", software.GPUOperator.Enabled, software.GPUOperator.Values, withoutGKEDriver)
	return needs
}

func checkDaemons(ctx context.Context, kube *session.Kube, needs map[string]func(*corev1.Node) bool) (string, error) {
	nodes, err := kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	pods, err := kube.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	var found []string
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		want, have := sets.New[string](), sets.New[string]()
		for _, node := range nodes.Items {
			if needs[name](&node) {
				want.Insert(node.Name)
			}
		}
		for _, pod := range pods.Items {
			if owner := metav1.GetControllerOf(&pod); owner != nil && owner.Kind == "DaemonSet" && owner.Name == name && pod.Status.Phase == corev1.PodRunning {
				have.Insert(pod.Spec.NodeName)
			}
		}
		switch {
		case !have.IsSuperset(want):
			return "", fmt.Errorf("%s does not run on %s", name, some(sets.List(want.Difference(have))))
		case !want.IsSuperset(have):
			return "", fmt.Errorf("%s runs on %s, which does not need it", name, some(sets.List(have.Difference(want))))
		case want.Len() > 0:
			found = append(found, name+" on "+count(want.Len(), "node"))
		}
	}
	if found == nil {
		return "no node needs any, and none runs", nil
	}
	return strings.Join(found, ", "), nil
}
