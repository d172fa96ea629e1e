package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gkegpu/gkegpu/internal/names"
)

// Scope says where a part of a plan belongs. Every part embeds it.
type Scope struct {
	Project     string
	Region      string
	ClusterName string // also the prefix of every cloud resource's name
	Labels      map[string]string

	resolved bool
}

// Resolved fails for a part of a plan that was written by hand, and so has passed no rule.
func (s Scope) Resolved() error {
	if !s.resolved {
		return errors.New("the plan has not been checked: take it from config.Stack.Resolve")
	}
	return nil
}

var (
	projectID   = regexp.MustCompile(`^([a-z0-9.-]+:)?[a-z][-a-z0-9]{4,28}[a-z0-9]$`)
	regionName  = regexp.MustCompile(`^[a-z]+-[a-z]+[0-9]+$`)
	zoneSuffix  = regexp.MustCompile(`^-(ai[0-9]+)?[a-z]$`)
	labelText   = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]*$`)
	labelLetter = regexp.MustCompile(`^[\p{Ll}\p{Lo}]`)
)

const maxCloudLabels = 64

func planScope(s *Stack, r *report) Scope {
	if s.Project == PlaceholderProject {
		r.key("gcp:project").placeholder(s.Project, "run: pulumi config set gcp:project <the project's id>")
	} else if s.Project != "" {
		checkProject(r.key("gcp:project"), s.Project)
	}
	if s.Region != "" && !regionName.MatchString(s.Region) {
		r.key("gcp:region").fail(s.Region, "this is not a region's name", "write a region such as us-central1, without a zone's letter")
	}
	checkCloudLabels(r.key("gkegpu:labels"), s.Labels)

	name, at := s.Cluster.Name, r.key("gkegpu:cluster.name")
	switch {
	case name != "":
		checkName(at, name, names.MaxCluster)
	case s.Name != "":
		name = names.Join(names.MaxCluster, "gkegpu", s.Name)
	default:
		at.fail(nil, "there is no stack name to derive it from", "set it, or set Stack.Name")
	}
	return Scope{Project: s.Project, Region: s.Region, ClusterName: name, Labels: maps.Clone(s.Labels), resolved: true}
}

func checkProject(at key, project string) {
	if !projectID.MatchString(project) {
		at.fail(project, "a project id is 6 to 30 lower-case letters, digits and hyphens, with a letter first",
			"use the id that `gcloud projects list` shows, not the project's name or number")
	}
}

// checkName applies the naming rule that Google Cloud and Kubernetes share. An unset name is
// left to the `required` tag.
func checkName(at key, name string, limit int) {
	if name != "" && !names.Valid(name, limit) {
		at.fail(name, fmt.Sprintf("a name is at most %d lower-case letters, digits and inner hyphens, with a letter first", limit),
			"rename it, for example to "+names.Suggest(name, limit))
	}
}

// checkZone refuses a zone outside the stack's region.
func (s Scope) checkZone(at key, zone string) {
	suffix, inside := strings.CutPrefix(zone, s.Region)
	if regionName.MatchString(s.Region) && (!inside || !zoneSuffix.MatchString(suffix)) {
		at.fail(zone, "this is not a zone of gcp:region "+s.Region, fmt.Sprintf("use a zone such as %s-b, or change the region", s.Region))
	}
}

func checkCloudLabels(at key, labels map[string]string) {
	const fix = "use at most 63 lower-case letters, digits, hyphens and underscores"
	if len(labels) > maxCloudLabels {
		at.fail(nil, fmt.Sprintf("Google Cloud takes at most %d labels, and there are %d", maxCloudLabels, len(labels)), "remove some")
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if !isCloudLabel(name) || !labelLetter.MatchString(name) {
			at.field(name).fail(nil, "Google Cloud refuses this label's key", fix+", with a letter first")
		}
		if !isCloudLabel(labels[name]) {
			at.field(name).fail(labels[name], "Google Cloud refuses this label's value", fix)
		}
	}
}

// isCloudLabel counts outside the pattern: repeating its large class 63 times would slow every start.
func isCloudLabel(text string) bool {
	return utf8.RuneCountInString(text) <= 63 && labelText.MatchString(text)
}
