package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"go.yaml.in/yaml/v3"
	jsonyaml "sigs.k8s.io/yaml"
)

// setPath puts a value at a path as `pulumi config --path` spells it.
func setPath(root *yaml.Node, path string, value any) error {
	steps, err := resource.ParsePropertyPath(path)
	if err != nil {
		return err
	}
	text, err := jsonyaml.Marshal(value)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	node, err := reach(root, steps)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	*node = *document.Content[0]
	return nil
}

func unsetPath(root *yaml.Node, path string) error {
	steps, err := resource.ParsePropertyPath(path)
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		return fmt.Errorf("%q names no setting", path)
	}
	node, err := reach(root, steps)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if node.IsZero() {
		return fmt.Errorf("%s: it is not set", path)
	}
	parent, err := reach(root, steps[:len(steps)-1])
	if err == nil {
		remove(parent, node)
	}
	return err
}

// reach returns the node at a path, adding empty ones where there are none.
func reach(node *yaml.Node, steps resource.PropertyPath) (*yaml.Node, error) {
	for _, step := range steps {
		switch step := step.(type) {
		case string:
			if !become(node, yaml.MappingNode) {
				return nil, fmt.Errorf("there is no map to hold %q", step)
			}
			if entryOf(node, step) == nil {
				key := new(yaml.Node)
				key.SetString(step)
				node.Content = append(node.Content, key, new(yaml.Node))
			}
			node = entryOf(node, step)
		case int:
			if !become(node, yaml.SequenceNode) || step < 0 || step > len(node.Content) {
				return nil, fmt.Errorf("there is no list with room for item %d", step)
			}
			if step == len(node.Content) {
				node.Content = append(node.Content, new(yaml.Node))
			}
			node = node.Content[step]
		}
	}
	return node, nil
}

// become reports whether a node is of a kind, once an empty one has been given that kind and an
// alias has been replaced by what it stands for.
func become(node *yaml.Node, kind yaml.Kind) bool {
	switch {
	case node.Kind == yaml.AliasNode:
		*node = *copyOf(node.Alias)
	case node.ShortTag() == "!!null":
		*node = yaml.Node{Kind: kind}
	}
	return node.Kind == kind
}

func copyOf(node *yaml.Node) *yaml.Node {
	duplicate := *node
	duplicate.Anchor, duplicate.Content = "", nil
	for _, child := range node.Content {
		duplicate.Content = append(duplicate.Content, copyOf(child))
	}
	return &duplicate
}

// entryOf returns the value of a key, or nil.
func entryOf(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

// remove takes a value out of its list, or out of its map along with its key.
func remove(parent, value *yaml.Node) {
	last := slices.Index(parent.Content, value)
	first := last
	if parent.Kind == yaml.MappingNode {
		first--
	}
	parent.Content = slices.Delete(parent.Content, first, last+1)
}

func removeEverywhere(node *yaml.Node, key string) {
	if node == nil {
		return
	}
	if value := entryOf(node, key); value != nil {
		remove(node, value)
	}
	for _, child := range node.Content {
		removeEverywhere(child, key)
	}
}

// quoteMultiline keeps text out of block scalars, which the YAML library writes wrongly when they
// begin with a space or an empty line.
func quoteMultiline(node *yaml.Node) {
	if strings.Contains(node.Value, "\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteMultiline(child)
	}
}
