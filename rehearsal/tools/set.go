// Package tools finds or builds the real programs that a rehearsal runs.
package tools

// Set holds the absolute path of every real part of a rehearsal.
type Set struct {
	Pulumi             string
	KubernetesProvider string

	Etcd              string
	APIServer         string
	Scheduler         string
	ControllerManager string
	Kubectl           string

	// Controllers and Charts hold the programs and the Helm charts of "kueue", "jobset" and "lws".
	Controllers map[string]string
	Charts      map[string]string

	// CRDDirs are folders of YAML files with the definitions of the Gateway API (standard
	// channel), of its inference extension and of GKE's multi-networking, in that order.
	CRDDirs []string
}
