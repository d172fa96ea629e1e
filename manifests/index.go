package manifests

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Index finds the objects and charts of a set by what others know of them.
type Index struct {
	objects []*Object
	charts  []*Chart

	byName      map[Reference]*Object
	byKind      map[string][]*Object
	byNamespace map[string][]*Object
	crds        map[schema.GroupKind]*Object
	groupCharts map[string][]*Chart
	bindings    map[Reference][]*Object // by service account
	pods        map[*Object][]corev1.PodTemplateSpec
}

// NewIndex indexes sets, which must not change while it is in use.
func NewIndex(sets ...Set) *Index {
	x := &Index{
		byName: map[Reference]*Object{}, byKind: map[string][]*Object{}, byNamespace: map[string][]*Object{},
		crds: map[schema.GroupKind]*Object{}, groupCharts: map[string][]*Chart{},
		bindings: map[Reference][]*Object{}, pods: map[*Object][]corev1.PodTemplateSpec{},
	}
	for _, set := range sets {
		for i := range set.Objects {
			x.addObject(&set.Objects[i])
		}
		for i := range set.Charts {
			chart := &set.Charts[i]
			x.charts = append(x.charts, chart)
			for _, group := range chart.Groups {
				x.groupCharts[group] = append(x.groupCharts[group], chart)
			}
		}
	}
	for _, o := range x.objects {
		for _, product := range o.products() {
			if x.Find(product) == nil {
				x.byName[product.key()] = o
			}
		}
	}
	return x
}

func (x *Index) addObject(o *Object) {
	x.objects = append(x.objects, o)
	x.byName[Reference{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}] = o
	x.byKind[o.GetKind()] = append(x.byKind[o.GetKind()], o)
	x.byNamespace[o.GetNamespace()] = append(x.byNamespace[o.GetNamespace()], o)
	if o.GroupKind() == CRDKind {
		x.crds[o.defines()] = o
	}
	if o.GroupKind().Group == rbacGroup {
		for _, account := range o.subjects() {
			x.bindings[account] = append(x.bindings[account], o)
		}
	}
	if pods := o.PodTemplates(); len(pods) > 0 {
		x.pods[o] = pods
	}
}

func (r Reference) key() Reference {
	r.Required = false
	return r
}

// Find returns the object that is, or that leads to, the one mentioned. It returns nil if there is none.
func (x *Index) Find(r Reference) *Object {
	if found := x.byName[r.key()]; found != nil {
		return found
	}
	return x.byName[Reference{Kind: r.Kind, Name: r.Name}]
}

// Names lists the objects of the mentioned kind in the mentioned namespace.
func (x *Index) Names(r Reference) []string {
	var names []string
	for _, o := range x.byKind[r.Kind] {
		if o.GetNamespace() == r.Namespace {
			names = append(names, o.GetName())
		}
	}
	return names
}

// Served reports whether Kubernetes, GKE, a CRD or one of our charts is known to serve the object's kind.
func (x *Index) Served(o *Object) bool {
	kind := o.GroupKind()
	return o.BuiltIn() || o.FromGKE() || x.crds[kind] != nil || len(x.groupCharts[kind.Group]) > 0
}

// ServedVersions lists the API versions of the object's kind, if its CRD is in the index.
func (x *Index) ServedVersions(o *Object) []string {
	crd := x.crds[o.GroupKind()]
	if crd == nil {
		return nil
	}
	var versions []string
	for _, version := range crd.tree().at("spec").list("versions") {
		if version["served"] == true {
			versions = append(versions, version.text("name"))
		}
	}
	return versions
}

func (x *Index) namespace(name string) *Object {
	return x.byName[Reference{Kind: NamespaceKind.Kind, Name: name}]
}
