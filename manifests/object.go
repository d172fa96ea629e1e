// Package manifests is the one loader that parses and orders Kubernetes objects, ours and the
// user's alike. Its subpackages hold the objects that we ship.
package manifests

import (
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Set is objects and charts that are ordered and applied together.
type Set struct {
	Objects []Object
	Charts  []Chart
}

// Add appends another set.
func (s *Set) Add(other Set) {
	s.Objects = append(s.Objects, other.Objects...)
	s.Charts = append(s.Charts, other.Charts...)
}

// Object is one Kubernetes object, and how to apply it.
type Object struct {
	unstructured.Unstructured
	// After lists what must be ready first, beyond what the content shows.
	After []Ref
	// Keep leaves the object in the cluster when it leaves the stack.
	Keep bool
	// Patch sets fields on an object that somebody else owns.
	Patch bool
}

// Chart is one Helm release.
type Chart struct {
	Name      string // of the release, and the key in chartSources
	Namespace string
	Chart     string // a path, an oci:// address, or a name in Repo
	Repo      string
	Version   string
	Values    map[string]any
	// Groups are the API groups whose CRDs the chart installs.
	Groups []string
	// Pods are what the chart runs, as far as scheduling goes.
	Pods  []Pods
	After []Ref
}

// Pods is a set of identical pods.
type Pods struct {
	Name     string
	Replicas int // 0 for one on each node that matches
	Spec     corev1.PodSpec
}

// Ref names an object, a chart, or a prerequisite outside the cluster.
type Ref string

// Prerequisites that the components supply.
const (
	SystemPool  Ref = "system-pool"  // nodes for controllers
	GPUNetworks Ref = "gpu-networks" // every extra VPC and subnet
)

// PoolRef names a GPU pool.
func PoolRef(name string) Ref { return Ref("pool:" + name) }

// ChartRef names a chart.
func ChartRef(name string) Ref { return Ref("chart:" + name) }

// Ref is the object's identity: its group, kind, namespace and name.
func (o *Object) Ref() Ref {
	return Ref(o.GroupVersionKind().GroupKind().String() + ":" + path.Join(o.GetNamespace(), o.GetName()))
}
