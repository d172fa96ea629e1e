package config

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests/addons"
)

// TPU queues jobs for TPU node pools that were made elsewhere. Its queue is user-queue.
type TPU struct {
	// Accelerator is the nodes' label cloud.google.com/gke-tpu-accelerator, such as tpu-v6e-slice.
	Accelerator string `json:"accelerator,omitzero" required:"true"`
	// Chips is the quota. Unset, it is 999999.
	Chips *int `json:"chips,omitzero"`
	// CPU is the quota on TPU nodes. Unset, it is 999999, so that only chips count.
	CPU string `json:"cpu,omitzero"`
	// Memory is the quota on TPU nodes. Unset, it is 999999T.
	Memory string `json:"memory,omitzero"`
	// Namespace is created, and holds the queue. Unset, it is default.
	Namespace string `json:"namespace,omitzero"`
	// Pathways adds a flavor for the head pods of Pathways jobs, which need no TPU.
	Pathways Pathways `json:"pathways,omitzero"`
	// DynamicSlicing forms a slice for each job. The cluster needs GKE's slice controller add-on.
	DynamicSlicing DynamicSlicing `json:"dynamicSlicing,omitzero"`
}

// Pathways is where the head pods of Pathways jobs run.
type Pathways struct {
	// Enabled is false when unset.
	Enabled bool `json:"enabled,omitzero"`
	// Pool is the CPU pool. Unset, it is cpu-np.
	Pool string `json:"pool,omitzero"`
	// CPU is the quota on that pool. Unset, it is 480.
	CPU string `json:"cpu,omitzero"`
	// Memory is the quota on that pool. Unset, it is 2000G.
	Memory string `json:"memory,omitzero"`
}

// DynamicSlicing is the controller that asks GKE for slices. With it, Kueue is 3 replicas of 16 CPUs
// and 64Gi unless told otherwise, and JobSet 4 CPUs and 16Gi.
type DynamicSlicing struct {
	// Enabled is false when unset.
	Enabled bool `json:"enabled,omitzero"`
	// Image is tpuongke/kueue-slice-controller with a digest, or a tag other than latest. It is required.
	Image string `json:"image,omitzero"`
	// CPU is both the request and the limit. Unset, it asks for 8 and may use 12.
	CPU string `json:"cpu,omitzero"`
	// Memory is both the request and the limit. Unset, it asks for 16Gi and may use 32Gi.
	Memory string `json:"memory,omitzero"`
}

const unlimited = 999999

func (k Kueue) slicing() bool {
	return valueOr(k.Enabled, true) && k.TPU != nil && k.TPU.DynamicSlicing.Enabled
}

// quotaOr checks a quota, and gives it as it was written.
func quotaOr(at key, setting string, name corev1.ResourceName, fallback string) string {
	if amountOr(at, setting, name, 0) == 0 {
		return fallback
	}
	return setting
}

func (w *workloadsPlanner) addTPUQueue(at key, tpu TPU) {
	checkLabelValue(at.field("accelerator"), tpu.Accelerator)
	checkNamespace(at.field("namespace"), tpu.Namespace)
	queue := addons.TPUQueue{
		Accelerator: tpu.Accelerator, Namespace: cmp.Or(tpu.Namespace, corev1.NamespaceDefault), Slicing: tpu.DynamicSlicing.Enabled,
		Chips:  between(at.field("chips"), tpu.Chips, 0, unlimited, unlimited),
		CPU:    quotaOr(at.field("cpu"), tpu.CPU, corev1.ResourceCPU, "999999"),
		Memory: quotaOr(at.field("memory"), tpu.Memory, corev1.ResourceMemory, "999999T"),
	}
	if pathways, at := tpu.Pathways, at.field("pathways"); pathways.Enabled {
		queue.Pathways = &addons.Pathways{
			Pool:   cmp.Or(pathways.Pool, "cpu-np"),
			CPU:    quotaOr(at.field("cpu"), pathways.CPU, corev1.ResourceCPU, "480"),
			Memory: quotaOr(at.field("memory"), pathways.Memory, corev1.ResourceMemory, "2000G"),
		}
		checkName(at.field("pool"), pathways.Pool, names.MaxPool)
		cluster := w.stack.Cluster
		known := queue.Pathways.Pool == cmp.Or(cluster.SystemPool.Name, "system") ||
			slices.ContainsFunc(cluster.CPUPools, func(pool CPUPool) bool { return pool.Name == queue.Pathways.Pool })
		if !known && cluster.Existing == nil && !at.refusedField("pool") {
			at.field("pool").fail(queue.Pathways.Pool, "the cluster has no CPU pool of this name, so the head pods could not run", "add it to gkegpu:cluster.cpuPools")
		}
		w.needJobSet(at.field("enabled"))
	} else if pathways != (Pathways{}) {
		at.warn(nil, "Pathways is off, so its settings have no effect", "set enabled to true")
	}
	w.addNamespace(queue.Namespace)
	w.add(at)(queue.Set())
}

func (w *workloadsPlanner) needJobSet(at key) {
	if !valueOr(w.JobSet.Enabled, true) && w.stack.Cluster.Existing == nil {
		at.fail(true, "these jobs are JobSets, and JobSet is off", "remove gkegpu:workloads.jobset.enabled")
	}
}

func (w *workloadsPlanner) addSliceController(at key, slicing DynamicSlicing) {
	if !slicing.Enabled {
		if slicing != (DynamicSlicing{}) {
			at.warn(nil, "dynamic slicing is off, so its settings have no effect", "set enabled to true")
		}
		return
	}
	if !pinnedImage.MatchString(slicing.Image) || strings.HasSuffix(slicing.Image, ":latest") {
		at.field("image").fail(slicing.Image, "this controller can read every Secret, so its image must be pinned",
			"write tpuongke/kueue-slice-controller@sha256: and the digest that you have reviewed")
	}
	if w.stack.Cluster.Existing == nil {
		at.field("enabled").warn(true, "no slice is formed until the cluster has GKE's slice controller add-on and TPU pools, which this stack cannot create",
			"add them with gcloud once the cluster exists")
	}
	w.needJobSet(at.field("enabled"))
	w.plan.needs.versions = append(w.plan.needs.versions, versionNeed{by: at.field("enabled"), what: "dynamic slicing", floors: []string{"1.35.0-gke.274500"}})
	w.add(at)(addons.SliceController{
		Image: slicing.Image, Tolerations: w.tolerations(),
		Resources: sized(8000, 12000, 16*gibi, 32*gibi).resources(at, slicing.CPU, slicing.Memory),
	}.Set())
}
