package oracle

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
)

// block is part of a Terraform schema.
type block struct {
	Attributes map[string]struct{ Type cty.Type }
	Blocks     map[string]nestedBlock `json:"block_types"`
}

type nestedBlock struct{ Block block }

// sameWord compares a Pulumi name with a Terraform one, which differ in case and underscores.
func sameWord(pulumi, terraform string) bool {
	return strings.EqualFold(pulumi, strings.ReplaceAll(terraform, "_", ""))
}

// terraformType returns the name of a Pulumi type, such as gcp:compute/routerNat:RouterNat, or "".
func terraformType(token string, names []string) string {
	module, _, _ := strings.Cut(strings.TrimPrefix(token, "gcp:"), "/")
	module = strings.Replace(module, "projects", "project", 1)
	kind := token[strings.LastIndex(token, ":")+1:]
	return first(names, "google"+module+kind, "google"+kind, "google"+strings.TrimSuffix(module, strings.ToLower(kind))+kind)
}

// terraformField returns the name of a Pulumi field, or "". Pulumi puts the names of lists in the plural.
func terraformField(field string, names []string) string {
	return first(names, field, strings.TrimSuffix(field, "s"), strings.TrimSuffix(field, "es"), strings.TrimSuffix(field, "ies")+"y")
}

func first(names []string, spellings ...string) string {
	for _, spelling := range spellings {
		if at := slices.IndexFunc(names, func(name string) bool { return sameWord(spelling, name) }); at >= 0 {
			return names[at]
		}
	}
	return ""
}

// convert rewrites Pulumi inputs in Terraform's JSON syntax, and reports the fields that have no place there.
func (b block) convert(inputs bridge.Properties, path string, verdict *Verdict) map[string]any {
	names := slices.Concat(slices.Collect(maps.Keys(b.Attributes)), slices.Collect(maps.Keys(b.Blocks)))
	converted := map[string]any{}
	for field, value := range inputs {
		name := terraformField(field, names)
		nested, isBlock := b.Blocks[name]
		switch {
		case value == nil:
		case name == "":
			verdict.lacks(path + "." + field)
		case isBlock:
			converted[name] = nested.Block.convertEach(value, path+"."+name, verdict)
		default:
			converted[name] = convertAttribute(b.Attributes[name].Type, value, path+"."+name, verdict)
		}
	}
	return converted
}

// convertEach converts a list of objects, or the one object that Pulumi makes of a list of one.
func (b block) convertEach(value any, path string, verdict *Verdict) []map[string]any {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	converted := []map[string]any{}
	for _, item := range items {
		object, _ := item.(bridge.Properties)
		converted = append(converted, b.convert(object, path, verdict))
	}
	return converted
}

func convertAttribute(shape cty.Type, value any, path string, verdict *Verdict) any {
	if !shape.IsCollectionType() || !shape.ElementType().IsObjectType() {
		return literal(value)
	}
	// An attribute that holds objects is a block in all but syntax, which wants every field present.
	fields := shape.ElementType().AttributeTypes()
	inner := block{Attributes: map[string]struct{ Type cty.Type }{}}
	for name, field := range fields {
		inner.Attributes[name] = struct{ Type cty.Type }{field}
	}
	objects := inner.convertEach(value, path, verdict)
	for _, object := range objects {
		for name := range fields {
			if _, present := object[name]; !present {
				object[name] = nil
			}
		}
	}
	return objects
}

// literal keeps text from being read as a Terraform template.
func literal(value any) any {
	switch typed := value.(type) {
	case string:
		return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(typed)
	case []any:
		items := []any{}
		for _, item := range typed {
			items = append(items, literal(item))
		}
		return items
	case bridge.Properties:
		entries := bridge.Properties{}
		for key, entry := range typed {
			entries[key] = literal(entry)
		}
		return entries
	}
	return value
}
