package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// gkeVersion is the numbers of a version such as 1.33.4-gke.1036000. GKE reads one that
// stops early, such as 1.33, as the newest that starts that way.
type gkeVersion []int

var gkeVersionText = regexp.MustCompile(`^(1)\.([1-9]\d{1,2})(?:\.(\d{1,3})(?:-gke\.(\d{1,9}))?)?$`)

// parseGKEVersion gives nil for text that is not a version.
func parseGKEVersion(text string) gkeVersion {
	var version gkeVersion
	for _, part := range gkeVersionText.FindStringSubmatch(text) {
		if number, err := strconv.Atoi(part); err == nil {
			version = append(version, number)
		}
	}
	return version
}

func (v gkeVersion) minor() int { return v[1] }

// servesDynamicResources is false where the cluster has to be told to serve dynamicResourceAPIs.
func (v gkeVersion) servesDynamicResources() bool { return !v.before(gkeVersion{1, 34}) }

func dynamicResourceAPIs() []string {
	const beta = "resource.k8s.io/v1beta1/"
	return []string{beta + "deviceclasses", beta + "resourceclaims", beta + "resourceclaimtemplates", beta + "resourceslices"}
}

// before compares the numbers that both versions state.
func (v gkeVersion) before(other gkeVersion) bool {
	stated := min(len(v), len(other))
	return slices.Compare(v[:stated], other[:stated]) < 0
}

func checkGKEVersion(at key, text string) gkeVersion {
	version := parseGKEVersion(text)
	if version == nil && text != "" {
		at.fail(text, "this is not a GKE version", `write a minor version in quotes, such as "1.34", or remove it to follow GKE's default`)
	}
	return version
}

// unmetBy gives the nearest version that would do, if this one does not.
func (n versionNeed) unmetBy(version gkeVersion) (string, bool) {
	for i, text := range n.floors {
		floor := parseGKEVersion(text)
		if floor != nil && version != nil && (i == 0 || floor.minor() == version.minor()) && version.before(floor) {
			return text, true
		}
	}
	return "", false
}

// checkVersionNeeds refuses a version that is too old for something in the stack.
func checkVersionNeeds(at key, text string, needs []versionNeed) {
	version := parseGKEVersion(text)
	if version == nil {
		return
	}
	for _, need := range needs {
		if floor, unmet := need.unmetBy(version); unmet {
			at.fail(text, fmt.Sprintf("%s (%s) needs GKE %s or later", need.what, need.by.path, floor),
				"raise it, or remove it to follow GKE's default")
		}
	}
}

// checkPoolVersion keeps pinned nodes within what the control plane supports.
func checkPoolVersion(at key, text string, cluster Cluster) {
	const maxMinorsBehind = 2
	nodes, controlPlane := checkGKEVersion(at, text), parseGKEVersion(cluster.Version)
	if nodes != nil && controlPlane != nil && (controlPlane.before(nodes) || controlPlane.minor()-nodes.minor() > maxMinorsBehind) {
		at.fail(text, fmt.Sprintf("nodes run the control plane's version, %s, or one up to %d minor versions older", cluster.Version, maxMinorsBehind),
			"change it, or gkegpu:cluster.version")
	}
}
