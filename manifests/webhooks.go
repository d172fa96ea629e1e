package manifests

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
)

// webhook is one admission webhook or aggregated API, with the objects behind it.
type webhook struct {
	registration *Object
	service      *Object
	servicePort  int64
	backends     []*Object
	rules        []tree
	namespaces   labels.Selector
	objects      labels.Selector
}

func (x *Index) findWebhooks() []webhook {
	var found []webhook
	add := func(registration *Object, hook, service tree, rules []tree) {
		w := webhook{
			registration: registration, rules: rules,
			namespaces: selector(hook.at("namespaceSelector")), objects: selector(hook.at("objectSelector")),
			service: x.Find(Reference{Kind: "Service", Namespace: service.text("namespace"), Name: service.text("name")}),
		}
		port, _ := service["port"].(int64)
		w.servicePort, w.backends = cmp.Or(port, 443), x.selectedBy(w.service)
		found = append(found, w)
	}
	for _, configuration := range slices.Concat(x.byKind["MutatingWebhookConfiguration"], x.byKind["ValidatingWebhookConfiguration"]) {
		for _, hook := range configuration.tree().list("webhooks") {
			add(configuration, hook, hook.at("clientConfig", "service"), hook.list("rules"))
		}
	}
	for _, api := range x.byKind["APIService"] {
		spec := api.tree().at("spec")
		add(api, nil, spec.at("service"), []tree{{"apiGroups": []any{spec["group"]}, "resources": []any{"*"}}})
	}
	return found
}

// WebhookPorts lists the ports of pods that the API server calls, for webhooks and aggregated APIs.
func (x *Index) WebhookPorts() []int {
	var ports []int
	for _, w := range x.findWebhooks() {
		if w.service == nil {
			continue
		}
		for _, mapping := range w.service.tree().at("spec").list("ports") {
			if mapping["port"] != w.servicePort {
				continue
			}
			number, _ := mapping["targetPort"].(int64)
			if name := mapping.text("targetPort"); name != "" {
				ports = append(ports, x.namedPorts(w.backends, name)...)
			} else {
				ports = append(ports, int(cmp.Or(number, w.servicePort)))
			}
		}
	}
	return slices.DeleteFunc(ports, func(port int) bool { return len(validation.IsValidPortNum(port)) > 0 })
}

func (x *Index) namedPorts(workloads []*Object, name string) []int {
	var ports []int
	for _, workload := range workloads {
		for _, pod := range x.pods[workload] {
			for _, container := range pod.Spec.Containers {
				if i := slices.IndexFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.Name == name }); i >= 0 {
					ports = append(ports, int(container.Ports[i].ContainerPort))
				}
			}
		}
	}
	return ports
}

// selector reads a label selector. One that is malformed, which the API server will refuse, selects everything.
func selector(raw tree) labels.Selector {
	var typed metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &typed) == nil {
		if parsed, err := metav1.LabelSelectorAsSelector(&typed); err == nil {
			return parsed
		}
	}
	return labels.Everything()
}

// selectedBy lists the workloads whose pods a Service sends to.
func (x *Index) selectedBy(service *Object) []*Object {
	if service == nil || len(service.tree().at("spec", "selector")) == 0 {
		return nil
	}
	wanted := selector(tree{"matchLabels": service.tree().at("spec")["selector"]})
	var workloads []*Object
	for _, o := range x.byNamespace[service.GetNamespace()] {
		if slices.ContainsFunc(x.pods[o], func(pod corev1.PodTemplateSpec) bool { return wanted.Matches(labels.Set(pod.Labels)) }) {
			workloads = append(workloads, o)
		}
	}
	return workloads
}

// intercepts reports whether the webhook is asked about an object, or about its pods.
func (x *Index) intercepts(w webhook, o *Object) bool {
	guessed, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	resource := guessed.Resource
	if crd := x.crds[o.GroupKind()]; crd != nil {
		resource = crd.tree().at("spec", "names").text("plural")
	}
	covers := func(group, resource string, objectLabels map[string]string) bool {
		return slices.ContainsFunc(w.rules, func(rule tree) bool {
			return overlaps(rule.texts("apiGroups"), group) && overlaps(rule.texts("resources"), resource, "*/*")
		}) && w.objects.Matches(labels.Set(objectLabels))
	}
	covered := covers(guessed.Group, resource, o.GetLabels()) ||
		slices.ContainsFunc(x.pods[o], func(pod corev1.PodTemplateSpec) bool { return covers("", "pods", pod.Labels) })
	if !covered || o.GetNamespace() == "" {
		return covered
	}
	namespaceLabels := labels.Set{corev1.LabelMetadataName: o.GetNamespace()}
	if namespace := x.namespace(o.GetNamespace()); namespace != nil {
		maps.Copy(namespaceLabels, namespace.GetLabels())
	}
	return w.namespaces.Matches(namespaceLabels)
}

// beforeWebhooks registers each webhook once its server has all that it needs. It waits for the server
// itself only if it would refuse that server's pods, because many a server is not ready until it has
// written its certificate into the registration.
func (o *ordering) beforeWebhooks(hooks []webhook) graph {
	g := graph{}
	for _, w := range hooks {
		ref := w.registration.Ref()
		g.addObjects(ref, w.service)
		for _, backend := range w.backends {
			g.add(ref, o.after[backend.Ref()]...)
			if o.intercepts(w, backend) || w.registration.GetKind() == "APIService" {
				g.addObjects(ref, backend)
			}
		}
	}
	return g
}

// addGates finds the webhooks, operators and charts that have a say in each object.
func (o *ordering) addGates(hooks []webhook, operators operators) {
	o.eachObject(func(object *Object, ref Ref) {
		o.gates.addObjects(ref, operators[o.crds[object.GroupKind()]]...)
		for _, w := range hooks {
			if object != w.service && object.GroupKind().Group != admissionGroup && o.intercepts(w, object) {
				o.gates.addObjects(ref, w.registration)
				o.gates.addObjects(ref, w.backends...)
			}
		}
		for _, chart := range o.charts {
			guarded := slices.Contains(chart.Guards, object.GroupKind()) || len(o.pods[object]) > 0 && slices.Contains(chart.Guards, PodKind)
			if guarded || object.Patch && object.GetNamespace() == chart.Namespace {
				o.gates.add(ref, ChartRef(chart.Name))
			}
		}
	})
}
