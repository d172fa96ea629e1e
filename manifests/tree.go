package manifests

import (
	"maps"
	"slices"
)

// tree is a part of an object. Reading a path that is absent, or of another type, gives a zero value,
// so that any object can be inspected.
type tree map[string]any

func (o *Object) tree() tree { return o.Object }

func asTree(value any) tree {
	fields, _ := value.(map[string]any)
	return fields
}

func (t tree) at(path ...string) tree {
	for _, name := range path {
		t = asTree(t[name])
	}
	return t
}

func (t tree) text(name string) string {
	text, _ := t[name].(string)
	return text
}

func (t tree) list(name string) []tree {
	return itemsOf(t[name], func(m map[string]any) tree { return m })
}

func (t tree) texts(name string) []string {
	return itemsOf(t[name], func(s string) string { return s })
}

func itemsOf[From, To any](value any, convert func(From) To) []To {
	list, _ := value.([]any)
	var items []To
	for _, item := range list {
		if typed, ok := item.(From); ok {
			items = append(items, convert(typed))
		}
	}
	return items
}

// walk visits each map below value, with the key that holds it or its list. It descends while visit says so.
func walk(key string, value any, visit func(key string, t tree) bool) {
	switch v := value.(type) {
	case map[string]any:
		if visit(key, v) {
			for _, name := range sortedKeys(v) {
				walk(name, v[name], visit)
			}
		}
	case []any:
		for _, item := range v {
			walk(key, item, visit)
		}
	}
}

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
