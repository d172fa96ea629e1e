package gcp

import (
	"fmt"
	"hash/fnv"
	"path"
	"regexp"
	"strings"
)

const computeAPI = "https://www.googleapis.com/compute/v1/"

var (
	namePattern       = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	labelKeyPattern   = regexp.MustCompile(`^\p{Ll}[\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	labelValuePattern = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
	zonePattern       = regexp.MustCompile(`^([a-z]+-[a-z]+\d+)-[a-z0-9]+$`)
)

func checkName(name string, limit int) error {
	if len(name) > limit || !namePattern.MatchString(name) {
		return badRequest("Invalid value for field 'name': '%s'. Must match %s and have at most %d characters", name, namePattern, limit)
	}
	return nil
}

func checkLabels(labels map[string]string) error {
	if len(labels) > 64 {
		return badRequest("A resource takes at most 64 labels, not %d", len(labels))
	}
	for key, value := range labels {
		if !labelKeyPattern.MatchString(key) || !labelValuePattern.MatchString(value) {
			return badRequest("Invalid label '%s: %s': use at most 63 lowercase letters, digits, '_' and '-'", key, value)
		}
	}
	return nil
}

// resolve turns a name, a path or a self link into an ID. A bare name is taken to be under parent.
func resolve(reference string, parent ...string) string {
	if _, rest, isPath := strings.Cut(reference, "projects/"); isPath {
		return "projects/" + rest
	}
	return path.Join("projects", path.Join(parent...), path.Base(reference))
}

func networkID(project, reference string) string {
	return resolve(reference, project, "global/networks")
}

// segment returns what follows a collection's name in an ID, such as the project after "projects".
func segment(id, collection string) string {
	_, rest, _ := strings.Cut("/"+id, "/"+collection+"/")
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// regionOf returns the region of a zone, and a region as it is.
func regionOf(location string) string {
	return zonePattern.ReplaceAllString(location, "$1")
}

// digest makes the identifiers that Google draws at random, but the same on every run.
func digest(parts ...any) uint32 {
	hash := fnv.New32a()
	_, _ = fmt.Fprintln(hash, parts...) // a hash never fails to write
	return hash.Sum32()
}

func projectNumber(project string) string {
	return fmt.Sprintf("10%010d", digest(project))
}

// scoped holds the inputs that name a resource.
type scoped struct {
	noRules
	Name, Project, Region string
}

// regional returns the ID of a resource in the same project and region.
func (s scoped) regional(collection, reference string) string {
	return resolve(reference, s.Project, "regions", s.Region, collection)
}

// firstOf returns the first rule that is broken. Google reports one at a time.
func firstOf(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// refuse is a rule: a bad request when broken, and otherwise nil.
func refuse(broken bool, format string, args ...any) error {
	if !broken {
		return nil
	}
	return badRequest(format, args...)
}
