package config

import (
	"cmp"
	"slices"
)

// sortedSet joins lists, so that neither the order nor a repeat in the settings shows as a change.
func sortedSet[T cmp.Ordered](lists ...[]T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
