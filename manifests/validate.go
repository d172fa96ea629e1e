package manifests

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"
)

// everydayTypes holds the kinds that most manifests are made of.
var everydayTypes = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, rbacv1.AddToScheme)
	_ = builder.AddToScheme(scheme) // these add types, and have no way to fail
	return scheme
})

// EverydayKinds lists the kinds of a group whose fields Validate knows. All are at version v1.
func EverydayKinds(group string) []string {
	var kinds []string
	for kind, goType := range everydayTypes().KnownTypes(schema.GroupVersion{Group: group, Version: "v1"}) {
		if reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]()) {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// Typed reports whether Validate knows the object's fields.
func (o *Object) Typed() bool { return everydayTypes().Recognizes(o.GroupVersionKind()) }

// Validate finds what the API server would refuse in any object's metadata, and in an everyday kind a
// misspelt field, which the provider would drop without a word.
func (o *Object) Validate() *Error {
	fail := func(why, fix string) *Error { return o.Place.fail(fmt.Sprintf("%.200s: %s", o.Title(), why), fix) }
	if o.GroupKind().Group != rbacGroup && len(validation.IsDNS1123Subdomain(o.GetName())) > 0 || strings.ContainsAny(o.GetName(), "/%") ||
		o.GroupKind() == NamespaceKind && len(validation.IsDNS1123Label(o.GetName())) > 0 {
		return fail("Kubernetes refuses this name", "use lower-case letters, digits and inner hyphens")
	}
	if o.GetNamespace() != "" && len(validation.IsDNS1123Label(o.GetNamespace())) > 0 {
		return fail("Kubernetes refuses this namespace", "use at most 63 lower-case letters, digits and inner hyphens")
	}
	for _, name := range sortedKeys(o.GetLabels()) {
		if len(metavalidation.ValidateLabels(map[string]string{name: o.GetLabels()[name]}, field.NewPath("labels"))) > 0 {
			return fail(fmt.Sprintf("Kubernetes refuses the label %.80q", name), "use at most 63 letters, digits and inner hyphens, underscores and dots")
		}
	}
	if !o.Typed() {
		return nil
	}
	typed, err := everydayTypes().New(o.GroupVersionKind())
	text, marshalErr := o.MarshalJSON()
	if err := cmp.Or(err, marshalErr); err != nil {
		return fail(err.Error(), "correct the object")
	}
	unknown, err := strictjson.UnmarshalStrict(text, typed)
	if err != nil {
		return fail(strings.TrimPrefix(err.Error(), "json: "), "correct the value's type; text that looks like a number or a boolean needs quotes")
	}
	if err := cmp.Or(unknown...); err != nil {
		return fail(err.Error(), "correct its spelling or its indentation")
	}
	return nil
}
