package manifests

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// RawPodTemplates finds the pod templates in an object of any kind, so that a JobSet or a user's own
// kind is understood as a Deployment is. A Pod is its own template. The maps are the object's own.
func (o *Object) RawPodTemplates() []map[string]any {
	if o.GroupKind() == CRDKind {
		return nil
	}
	var templates []map[string]any
	walk("", o.Object, func(_ string, t tree) bool {
		if len(t.at("spec").list("containers")) == 0 {
			return true
		}
		templates = append(templates, t)
		return false
	})
	return templates
}

// PodTemplates are the typed forms of RawPodTemplates, less any that are malformed.
func (o *Object) PodTemplates() []corev1.PodTemplateSpec {
	var templates []corev1.PodTemplateSpec
	for _, raw := range o.RawPodTemplates() {
		var template corev1.PodTemplateSpec
		if runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &template) == nil {
			templates = append(templates, template)
		}
	}
	return templates
}
