package config

import corev1 "k8s.io/api/core/v1"

// NodeGroup is one GKE node pool as the scheduler will see it.
type NodeGroup struct {
	Name        string // of the node pool
	MachineType string
	MinNodes    int // in total, as is MaxNodes
	MaxNodes    int
	Surge       int               // the nodes that an upgrade may add to MaxNodes
	Labels      map[string]string // those that GKE adds included
	Taints      []corev1.Taint    // likewise
	Allocatable corev1.ResourceList
}
