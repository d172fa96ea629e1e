package nodes

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/manifests"
)

// NVIDIA's charts, and the versions that the values were checked against. Each runs in a namespace of the same name.
const (
	DRADriver          = "nvidia-dra-driver-gpu"
	DRADriverVersion   = "25.8.0"
	GPUOperator        = "gpu-operator"
	GPUOperatorVersion = "25.10.1"
)

const nvidiaRepo = "https://helm.ngc.nvidia.com/nvidia"

// placement is where a chart's controller runs, and where its pod on each node does.
type placement struct{ Controller, Daemon corev1.PodSpec }

// complete gives a chart its values, its namespace, and the quota without which GKE refuses pods of
// a system-critical priority there.
func complete(name, version, group string, at placement, criticalPods int) (manifests.Set, error) {
	values, err := manifests.RenderValues(templates, name+".yaml", at)
	if err != nil {
		return manifests.Set{}, err
	}
	quota, err := manifests.Render(templates, "critical-pods.yaml", struct {
		Namespace string
		Pods      int
	}{name, criticalPods})
	if err != nil {
		return manifests.Set{}, err
	}
	return manifests.Set{
		Objects: append(quota, manifests.NewNamespace(name)),
		Charts: []manifests.Chart{{
			Name: name, Namespace: name, Chart: name, Repo: nvidiaRepo, Version: version, Groups: []string{group}, Values: values,
			Pods:  []manifests.Pods{{Name: "controller", Replicas: 1, Spec: at.Controller}, {Name: "node daemon", Spec: at.Daemon}},
			After: []manifests.Ref{quota[0].Ref()}, NoJobs: name == DRADriver, // the operator has hooks
		}},
	}, nil
}

func anyTaint() []corev1.Toleration {
	return []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
}

// Release is what the settings and the pools decide about one of the charts.
type Release struct {
	// Version has no leading v.
	Version string
	// Nodes is the most nodes that it runs on.
	Nodes int
	// Tolerations are the controller's.
	Tolerations []corev1.Toleration
}

// DRADriverSet lets pods claim a rack's NVLink domain.
func DRADriverSet(r Release) (manifests.Set, error) {
	racks := among(AcceleratorLabel)
	for _, m := range machines.All() {
		if m.RackNodes > 0 {
			racks.Values = append(racks.Values, m.GPU.Type)
		}
	}
	withoutGPUs := corev1.NodeSelectorRequirement{Key: AcceleratorLabel, Operator: corev1.NodeSelectorOpDoesNotExist}
	// Each node has the kubelet plugin, and a domain's daemon while a job runs.
	return complete(DRADriver, r.Version, "resource.nvidia.com", placement{
		Controller: corev1.PodSpec{Affinity: onlyOn(withoutGPUs), Tolerations: r.Tolerations},
		Daemon:     corev1.PodSpec{Affinity: onlyOn(racks, among(corev1.LabelArchStable, machines.ARM64)), Tolerations: anyTaint()},
	}, 2*max(r.Nodes, 1)+1)
}

// GPUOperatorSet runs NVIDIA's device plugin, toolkit and monitoring on the driver that DriverInstaller installs.
func GPUOperatorSet(r Release) (manifests.Set, error) {
	const podsOnEachNode, controllers = 10, 10 // with room for optional operands, and for rollouts
	return complete(GPUOperator, "v"+r.Version, "nvidia.com", placement{
		Controller: corev1.PodSpec{Tolerations: r.Tolerations},
		Daemon:     corev1.PodSpec{NodeSelector: map[string]string{OperatorLabel: "true"}, Tolerations: anyTaint()},
	}, podsOnEachNode*r.Nodes+controllers)
}
