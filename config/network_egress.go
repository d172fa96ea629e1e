package config

import (
	"slices"
	"strings"

	"github.com/gkegpu/gkegpu/manifests"
)

// warnOfEgress names what private nodes cannot pull unless the network has a way out of its own.
func warnOfEgress(at key, p *Plan) {
	var outside []string
	for _, set := range []manifests.Set{p.Workloads.Set, p.Inference.Set} {
		for _, chart := range set.Charts {
			outside = append(outside, "those of the chart "+chart.Name)
		}
		for _, object := range set.Objects {
			for _, pod := range object.PodTemplates() {
				for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
					if !servedByGoogle(container.Image) {
						image, _, _ := strings.Cut(container.Image, "@")
						outside = append(outside, image)
					}
				}
			}
		}
	}
	if len(outside) > 0 {
		at.warn(nil, "this stack makes no NAT, and private nodes need a way to the internet for these images: "+strings.Join(sortedSet(outside), ", "),
			"set enabled to true, unless the network has its own NAT or proxy, or the images are mirrored in Artifact Registry")
	}
}

// servedByGoogle tells whether Private Google Access reaches an image's registry.
func servedByGoogle(image string) bool {
	host, _, _ := strings.Cut(image, "/")
	return strings.HasSuffix("."+host, ".gcr.io") || strings.HasSuffix(host, ".pkg.dev")
}
