// Package addons holds the values that we pass to upstream charts, and the objects that go with them.
package addons

import (
	"embed"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/manifests"
)

//go:embed charts
var files embed.FS

// Controller is how a chart's pods are sized and placed.
type Controller struct {
	// Version is the chart's, without a leading v.
	Version     string
	Replicas    int
	Resources   corev1.ResourceRequirements
	Tolerations []corev1.Toleration
}

func (c Controller) pods(name string) manifests.Pods {
	return manifests.Pods{Name: name, Replicas: c.Replicas, Spec: corev1.PodSpec{
		Tolerations: c.Tolerations, Containers: []corev1.Container{{Name: name, Resources: c.Resources}},
	}}
}

// withValues completes a chart from its template in charts/.
func withValues(chart manifests.Chart, data any) (manifests.Set, error) {
	var err error
	chart.Values, err = manifests.RenderValues(files, "charts/"+chart.Name+".yaml", data)
	return manifests.Set{Charts: []manifests.Chart{chart}}, err
}
