package manifests

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// add takes the objects in a document or a list item. The node, which JSON has none of, gives lines.
func (d *decoder) add(place Place, value any, node *yaml.Node) *Error {
	if node != nil {
		place.Line = node.Line
	}
	fields := asTree(value)
	if _, hasItems := fields["items"]; hasItems && strings.HasSuffix(fields.text("kind"), "List") && fields.at("metadata")["name"] == nil {
		return d.add(place, fields["items"], child(node, "items"))
	}
	if items, isList := value.([]any); isList {
		for i, item := range items {
			var itemNode *yaml.Node
			if node != nil && node.Kind == yaml.SequenceNode {
				itemNode = node.Content[i]
			}
			if err := d.add(place, item, itemNode); err != nil {
				return err
			}
		}
		return nil
	}
	if value == nil || fields != nil && len(fields) == 0 {
		return nil
	}
	if len(d.objects) == MaxObjects {
		return place.pastLimit(fmt.Sprintf("one source may have %d objects, and this is one more", MaxObjects))
	}
	object := Object{Unstructured: unstructured.Unstructured{Object: fields}, Place: place}
	if err := object.checkShape(node); err != nil {
		return err
	}
	object.dropServerFields()
	d.objects = append(d.objects, object)
	return nil
}

// child finds the value of a key in a mapping, or nil.
func child(node *yaml.Node, name string) *yaml.Node {
	for i := 0; node != nil && node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == name {
			return node.Content[i+1]
		}
	}
	return nil
}

// checkShape refuses what has no identity, and text fields that YAML has made something else of.
func (o *Object) checkShape(node *yaml.Node) *Error {
	at := func(path ...string) Place {
		place, field := o.Place, node
		for _, name := range path {
			if field = child(field, name); field != nil {
				place.Line = field.Line
			}
		}
		return place
	}
	if o.Object == nil {
		return at().fail("this is not a Kubernetes object", "write a mapping with apiVersion, kind and metadata, or remove it")
	}
	if strings.HasPrefix(o.GetAPIVersion(), "kustomize.config.k8s.io/") {
		return at().fail("a kustomization is not an object", "use the output of `kustomize build` as the source")
	}
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}} {
		if text, _, _ := unstructured.NestedString(o.Object, path...); text == "" {
			return at(path...).fail(strings.Join(path, ".")+" is missing or is not text", "every object needs apiVersion, kind and metadata.name")
		}
	}
	if version, err := schema.ParseGroupVersion(o.GetAPIVersion()); err != nil || version.Version == "" {
		return at("apiVersion").fail(fmt.Sprintf("%.80q is not an API version", o.GetAPIVersion()), "write a version such as v1 or apps/v1")
	}
	if namespace := o.tree().at("metadata")["namespace"]; namespace != nil && namespace != o.GetNamespace() {
		return at("metadata", "namespace").fail("metadata.namespace is not text", "quote it")
	}
	textMaps := [][]string{{"metadata", "labels"}, {"metadata", "annotations"}}
	if o.GroupKind() == SecretKind || o.GroupKind() == (schema.GroupKind{Kind: "ConfigMap"}) {
		textMaps = append(textMaps, []string{"data"}, []string{"stringData"}, []string{"binaryData"})
	}
	for _, path := range textMaps {
		if name, why, fix := o.checkTextMap(path); why != "" {
			return at(slices.Concat(path, []string{name})...).fail(o.Title()+": "+why, fix)
		}
	}
	return nil
}

func (o *Object) checkTextMap(path []string) (name, why, fix string) {
	field := strings.Join(path, ".")
	raw, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	entries := asTree(raw)
	if raw != nil && entries == nil {
		return "", field + " is not a mapping", "write it as name: value lines"
	}
	for _, name := range sortedKeys(entries) {
		if entries[name] == nil {
			entries[name] = "" // as the API server reads it; Pulumi would drop the entry
		}
		text, isText := entries[name].(string)
		if !isText {
			return name, fmt.Sprintf("%s.%.80s is not text", field, name), "quote the value"
		}
		if field == "binaryData" || field == "data" && o.GroupKind() == SecretKind {
			if _, err := base64.StdEncoding.DecodeString(text); err != nil {
				return name, fmt.Sprintf("%s.%.80s is not base64", field, name), "encode it; a Secret takes plain text under stringData"
			}
		}
	}
	return "", "", ""
}

// dropServerFields removes what `kubectl get` adds. The last-applied annotation repeats a Secret's payload.
func (o *Object) dropServerFields() {
	delete(o.Object, "status")
	metadata := o.tree().at("metadata")
	for _, name := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"} {
		delete(metadata, name)
	}
	delete(metadata.at("annotations"), corev1.LastAppliedConfigAnnotation)
}
