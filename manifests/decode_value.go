package manifests

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
)

// oldBooleans are YAML 1.1's further spellings, which kubectl and Helm read as booleans.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// value turns a node into the JSON value that kubectl would send.
func (d *decoder) value(place Place, node *yaml.Node, depth int, aliased bool) (any, *Error) {
	const nodeBytes = 16
	if aliased {
		if d.aliased += nodeBytes + len(node.Value); d.aliased > MaxBytes {
			return nil, place.tooLarge("aliases expand to")
		}
	} else {
		place.Line = node.Line
	}
	if depth > maxDepth {
		return nil, place.tooDeep()
	}
	switch node.Kind {
	case yaml.AliasNode:
		return d.value(place, node.Alias, depth+1, true)
	case yaml.MappingNode:
		return d.mapping(place, node, depth, aliased)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err *Error
			if items[i], err = d.value(place, item, depth+1, aliased); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return scalar(place, node)
	}
}

func (d *decoder) mapping(place Place, node *yaml.Node, depth int, aliased bool) (any, *Error) {
	fields := make(map[string]any, len(node.Content)/2)
	var merged []any
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if place.Line = key.Line; key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return nil, place.fail("a key must be plain text", "quote it; if this is a {{ template }}, end the file's name in .tmpl")
		}
		if aliased {
			d.aliased += len(key.Value)
		}
		value, err := d.value(place, node.Content[i+1], depth+1, aliased)
		if err != nil {
			return nil, err
		}
		_, repeated := fields[key.Value]
		switch list, isList := value.([]any); {
		case key.Tag == "!!merge" && isList:
			merged = append(merged, list...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case repeated:
			return nil, place.fail(fmt.Sprintf("the key %.60q is there twice", key.Value), "remove one, or put --- between two objects")
		default:
			fields[key.Value] = value
		}
	}
	for _, defaults := range merged {
		if asTree(defaults) == nil {
			return nil, place.fail("only mappings can be merged with <<", "point it at the anchor of a mapping")
		}
		for name, value := range asTree(defaults) {
			if _, set := fields[name]; !set {
				fields[name] = value
			}
		}
	}
	return fields, nil
}

func scalar(place Place, node *yaml.Node) (any, *Error) {
	switch node.ShortTag() {
	case "!!str", "!!timestamp", "!!merge":
		if value, ok := oldBooleans[node.Value]; ok && node.Style == 0 {
			return value, nil
		}
		return node.Value, nil
	case "!!null":
		return nil, nil
	case "!!int":
		if number := int64(0); node.Decode(&number) == nil {
			return number, nil
		}
	case "!!float":
		if number := 0.0; node.Decode(&number) == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			return number, nil
		}
	case "!!bool":
		if truth := false; node.Decode(&truth) == nil {
			return truth, nil
		}
	}
	return nil, place.fail("this value has a tag or a size that JSON cannot hold", "quote it")
}

func (p Place) tooDeep() *Error {
	return p.fail(fmt.Sprintf("this is nested more than %d levels deep", maxDepth), "flatten it, or remove an alias inside its own anchor")
}

// deeperThan reports whether a JSON value has more levels than these.
func deeperThan(levels int, value any) bool {
	below := func(item any) bool { return levels == 0 || deeperThan(levels-1, item) }
	list, _ := value.([]any)
	return slices.ContainsFunc(list, below) || slices.ContainsFunc(slices.Collect(maps.Values(asTree(value))), below)
}
