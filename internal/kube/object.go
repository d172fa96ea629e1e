package kube

import (
	"cmp"
	"path"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests"
)

// Annotations that steer the Kubernetes provider.
const (
	waitFor      = "pulumi.com/waitFor"
	skipAwait    = "pulumi.com/skipAwait"
	propagation  = "pulumi.com/deletionPropagationPolicy"
	patchForce   = "pulumi.com/patchForce"
	fieldManager = "pulumi.com/patchFieldManager"
)

func (a *applier) registerObject(step manifests.Step, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	object := *step.Object
	object.Unstructured = *object.DeepCopy()
	if !object.BuiltIn() { // the provider does it for the others
		object.RespellQuantities()
	}
	name := a.resourceName(&object)
	annotate(&object, names.Unique(names.MaxLabel, "gkegpu", a.ctx.Stack(), name))

	token := typeToken(&object, object.GroupVersionKind().Version, object.Patch)
	opts = append(opts,
		pulumi.Aliases(formerTypes(&object)),
		pulumi.ResourceHooks(a.hooks.forObject(token, name, object, step.Guarded, a.Before[object.Ref()])),
		pulumi.IgnoreChanges(object.IgnoreChanges),
	)
	if object.Keep {
		opts = append(opts, pulumi.RetainOnDelete(true))
	}
	if object.GroupKind() == manifests.SecretKind {
		opts = append(opts, pulumi.AdditionalSecretOutputs([]string{"data", "stringData"}))
	}
	for _, chart := range slices.Concat(a.Earlier.set.Charts, a.Set.Charts) {
		if chart.KeepsObjects && slices.Contains(chart.Groups, object.GroupKind().Group) {
			opts = append(opts, pulumi.DeletedWith(a.known[manifests.ChartRef(chart.Name)][0]))
		}
	}
	return a.registerResource(token, name, a.inputs(object), opts)
}

// resourceName leaves out the default namespace, so that learning that a kind has no namespace
// renames nothing.
func (a *applier) resourceName(object *manifests.Object) string {
	if object.GetNamespace() == metav1.NamespaceDefault {
		return a.name + ":" + object.GetName()
	}
	return a.name + ":" + path.Join(object.GetNamespace(), object.GetName())
}

func typeToken(object *manifests.Object, version string, patch bool) string {
	token := "kubernetes:" + cmp.Or(object.GroupKind().Group, "core") + "/" + version + ":" + object.GetKind()
	if patch {
		return token + "Patch"
	}
	return token
}

// formerTypes are the types that the object may have in the state. Without them, a new API version
// or a change to a patch would be a create followed by a delete of the same live object.
func formerTypes(object *manifests.Object) []pulumi.Alias {
	own := object.GroupVersionKind().Version
	versions := []string{own}
	if !slices.Contains([]string{"", "apps", "batch", "rbac.authorization.k8s.io"}, object.GroupKind().Group) {
		versions = []string{
			"v1alpha1", "v1alpha2", "v1alpha3", "v1alpha4", "v1beta1", "v1beta2", "v1beta3", "v1",
			"v2alpha1", "v2alpha2", "v2beta1", "v2beta2", "v2", "v3",
		}
	}
	var aliases []pulumi.Alias
	for _, version := range versions {
		if version != own {
			aliases = append(aliases, pulumi.Alias{Type: pulumi.String(typeToken(object, version, object.Patch))})
		}
		if object.Patch {
			aliases = append(aliases, pulumi.Alias{Type: pulumi.String(typeToken(object, version, false))})
		}
	}
	return aliases
}

// annotate tells the provider how to apply, await and delete the object, unless the object does.
func annotate(object *manifests.Object, owner string) {
	given := object.GetAnnotations()
	setDefault := func(name, value string) {
		if _, set := given[name]; !set {
			object.Annotate(name, value)
		}
	}
	if object.Patch || shared(object) {
		setDefault(patchForce, "true")
	} else {
		setDefault(fieldManager, owner) // also how a later run knows the object for its own
	}
	_, hasCondition := given[waitFor]
	skipped := !hasCondition && (object.NoWait || neverAwaited(object))
	switch {
	case object.GroupKind() == manifests.CRDKind && given[skipAwait] == "":
		setDefault(waitFor, "condition=Established")
	case skipped && !object.HoldsOthers():
		setDefault(skipAwait, "true")
	}
	// A deletion in the foreground waits its turn at the garbage collector, which takes half a minute
	// to learn of a new kind. That is worth it only for an object that may own others.
	ownsNothing := object.BuiltIn() && len(object.RawPodTemplates()) == 0 || object.GroupKind().Group == manifests.KueueGroup
	if !object.Patch && !object.Keep && (ownsNothing || skipped) {
		setDefault(propagation, "background")
	}
}

// shared picks the namespaces and CRDs that are never deleted, and so may be anybody's.
func shared(object *manifests.Object) bool { return object.Keep && object.HoldsOthers() }

// neverAwaited picks the objects whose readiness hangs on a pod that comes after them, or on a queue.
func neverAwaited(object *manifests.Object) bool {
	switch object.GroupKind().String() {
	case "PersistentVolumeClaim", "Job.batch":
		return true
	case "Service":
		serviceType, _, _ := unstructured.NestedString(object.Object, "spec", "type")
		return serviceType != "LoadBalancer"
	}
	return false
}

// inputs adds the values that are secret or come from other resources.
func (a *applier) inputs(object manifests.Object) map[string]any {
	object.Unstructured = *object.DeepCopy() // the hooks read the plain one
	if annotations := a.PodAnnotations[object.Ref()]; len(annotations) > 0 {
		for _, template := range object.RawPodTemplates() {
			merge(submap(submap(template, "metadata"), "annotations"), annotations)
		}
	}
	if object.GroupKind() == manifests.SecretKind {
		if data := a.SecretData[object.Ref()]; len(data) > 0 {
			merge(submap(object.Object, "stringData"), data)
		}
		for _, field := range []string{"data", "stringData"} {
			if payload, ok := object.Object[field].(map[string]any); ok {
				object.Object[field] = pulumi.ToSecret(pulumi.ToMap(payload))
			}
		}
	}
	return object.Object
}

func submap(parent map[string]any, name string) map[string]any {
	child, ok := parent[name].(map[string]any)
	if !ok {
		child = map[string]any{}
		parent[name] = child
	}
	return child
}

func merge(into map[string]any, values pulumi.StringMap) {
	for name, value := range values {
		into[name] = value
	}
}
