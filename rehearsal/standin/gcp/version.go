package gcp

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// defaultMinor is the version that a cluster gets when it asks for none.
const defaultMinor = "1.35"

var versionPattern = regexp.MustCompile(`^(\d+)\.(\d+)(?:\.(\d+)(?:-gke\.(\d+))?)?$`)

// version is a GKE version: major, minor, patch and build.
type version [4]int

// newest resolves a version or a prefix of one, as GKE does, to the newest that matches. The
// stand-in's newest patch of every minor version is 14-gke.2000000.
func newest(prefix string) (version, error) {
	if prefix == "" || prefix == "latest" {
		prefix = defaultMinor
	}
	match := versionPattern.FindStringSubmatch(prefix)
	if match == nil {
		return version{}, badRequest("No valid versions with the prefix %q found", prefix)
	}
	resolved := version{2: 14, 3: 2000000}
	for i, part := range match[1:] {
		if number, err := strconv.Atoi(part); err == nil {
			resolved[i] = number
		}
	}
	return resolved, nil
}

func (v version) String() string            { return fmt.Sprintf("%d.%d.%d-gke.%d", v[0], v[1], v[2], v[3]) }
func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

// meets reports whether v is new enough. Floors are in ascending order, and each binds its own minor version.
func (v version) meets(floors []version) bool {
	for _, floor := range floors {
		if floor[1] == v[1] {
			return !v.before(floor)
		}
	}
	return len(floors) == 0 || floors[0].before(v)
}
