package addons

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/manifests"
)

// TPUQueue is Kueue's objects for TPUs, under the names that Cluster Toolkit gives them.
type TPUQueue struct {
	Accelerator, Namespace string
	Chips                  int
	CPU, Memory            string
	// Pathways is nil without a flavor for head pods.
	Pathways *Pathways
	Slicing  bool
}

// Pathways is the CPU pool of the head pods, and its quota.
type Pathways struct{ Pool, CPU, Memory string }

// Set is the flavors, queues and priorities.
func (q TPUQueue) Set() (manifests.Set, error) { return new(builder).objects("tpu-queue", q).done() }

// SliceController asks GKE for a TPU slice for each job that Kueue admits.
type SliceController struct {
	Image       string
	Resources   corev1.ResourceRequirements
	Tolerations []corev1.Toleration
}

// Set is the controller, after those whose kinds it watches.
func (s SliceController) Set() (manifests.Set, error) {
	return new(builder).objects("slice-controller", s, manifests.ChartRef(KueueChart), manifests.ChartRef(JobSetChart)).done()
}
