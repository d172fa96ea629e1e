package config

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// labelsFromGKE are those that GKE gives to a node of any pool.
func (p NodePoolPlan) labelsFromGKE() map[string]string {
	family, _, _ := strings.Cut(p.MachineType, "-")
	labels := map[string]string{
		"kubernetes.io/os":                     "linux",
		"kubernetes.io/arch":                   "amd64",
		"node.kubernetes.io/instance-type":     p.MachineType,
		"topology.kubernetes.io/region":        p.Region,
		"cloud.google.com/gke-nodepool":        p.Name,
		"cloud.google.com/machine-family":      family,
		"cloud.google.com/gke-os-distribution": strings.ToLower(strings.TrimSuffix(p.ImageType, "_CONTAINERD")),

		"iam.gke.io/gke-metadata-server-enabled": "true",
	}
	if len(p.Zones) == 1 {
		labels["topology.kubernetes.io/zone"] = p.Zones[0]
	}
	if p.Spot {
		labels["cloud.google.com/gke-spot"] = "true"
	}
	if p.LocalSSDs > 0 {
		labels["cloud.google.com/gke-ephemeral-storage-local-ssd"] = "true"
	}
	return labels
}

// mergeLabels adds the user's node labels to those that the pool has anyway.
func (p NodePoolPlan) mergeLabels(at key, written map[string]string) map[string]string {
	merged, fromGKE := map[string]string{}, p.labelsFromGKE()
	for _, name := range sortedKeys(written) {
		at := at.field(name)
		checkLabelKey(at, name)
		checkLabelValue(at, written[name])

		_, taken := fromGKE[name]
		if builtIn, ok := p.NodeLabels[name]; taken || inKubernetesDomain(name) || ok && builtIn != written[name] {
			at.fail(written[name], "Kubernetes, GKE or the pool's own settings decide this label", "remove it, or use a prefix of your own")
		}
		merged[name] = written[name]
	}
	maps.Copy(merged, p.NodeLabels)
	return merged
}

func inKubernetesDomain(label string) bool {
	domain, _, prefixed := strings.Cut(label, "/")
	return prefixed && (strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io"))
}

const labelSpelling = "at most 63 letters, digits and inner hyphens, underscores and dots"

func checkLabelKey(at key, name string) {
	if len(validation.IsQualifiedName(name)) > 0 {
		at.fail(name, "Kubernetes refuses this key", "use "+labelSpelling+", after a prefix such as example.com/ if you like")
	}
}

func checkLabelValue(at key, value string) {
	if len(validation.IsValidLabelValue(value)) > 0 {
		at.fail(value, "Kubernetes refuses this value", "use "+labelSpelling)
	}
}
