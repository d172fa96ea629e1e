// Package nodes is what GPU nodes need in the cluster: their Network objects, the software that
// runs on each of them, and the wiring that gives a pod their fast network.
package nodes

import (
	"embed"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/manifests"
)

//go:embed *.yaml
var templates embed.FS

// Labels that we put on GPU nodes.
const (
	// PoolLabel is the pool's name, the same on all its racks.
	PoolLabel = "gkegpu/pool"
	// FlavorLabel is the name of the Kueue flavor that counts the node.
	FlavorLabel = "gkegpu/flavor"
	// TransportLabel is on nodes with GPUDirect. The accelerator's type cannot stand for it: a pool
	// can turn GPUDirect off, and the smaller H100 machines lack it.
	TransportLabel = "gkegpu/gpu-direct"
	// OperatorLabel turns GKE's device plugin off, on nodes that the GPU Operator runs.
	OperatorLabel = "gke-no-default-nvidia-gpu-device-plugin"
)

// Labels that GKE puts on them.
const (
	AcceleratorLabel = "cloud.google.com/gke-accelerator"
	BlockLabel       = "cloud.google.com/gce-topology-block"
	SubBlockLabel    = "cloud.google.com/gce-topology-subblock"
	HostLabel        = "cloud.google.com/gce-topology-host"
	NodePoolLabel    = "cloud.google.com/gke-nodepool"
)

// GPU is the resource that pods request, and the key of the taint on GPU nodes.
const GPU corev1.ResourceName = "nvidia.com/gpu"

const (
	hostBin       = "/home/kubernetes/bin"
	hostDriver    = hostBin + "/nvidia"
	driverLibrary = "/usr/local/nvidia/lib64"
)

// TransportValue is the value of TransportLabel.
func TransportValue(t machines.Transport) string { return strings.ToLower(string(t)) }

// Network is one extra network interface of a node, as pods name it.
type Network struct {
	Name   string
	VPC    string
	Subnet string
	RDMA   bool
}

// Ref names the Network object.
func (n Network) Ref() manifests.Ref { return manifests.Ref("Network.networking.gke.io:" + n.Name) }

// Networks renders a Network and its GKENetworkParamSet for each.
func Networks(networks []Network) (manifests.Set, error) {
	objects, err := manifests.Render(templates, "networks.yaml", networks)
	for i := range objects {
		objects[i].After = []manifests.Ref{manifests.GPUNetworks}
	}
	return manifests.Set{Objects: objects}, err
}

func among(label string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: label, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func onlyOn(requirements ...corev1.NodeSelectorRequirement) *corev1.Affinity {
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements}},
		},
	}}
}
