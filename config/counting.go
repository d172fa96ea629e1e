package config

import (
	"maps"
	"slices"
	"strconv"
)

// counted writes a number with its noun: 1 node, 2 nodes.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// sortedKeys gives rules and plans a fixed order over a map.
func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
