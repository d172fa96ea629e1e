package live

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/gkegpu/gkegpu/manifests"
)

var (
	sourceComment = regexp.MustCompile(`(?m)^---\n# Source: .*\n`)
	mayBeKept     = regexp.MustCompile(`CustomResourceDefinition|aggregationRule`)
)

// MarkKept gives Helm's keep policy to the objects that uninstalling a release must spare. Helm reads
// the policy from its record, not from the live objects.
func (c *Cluster) MarkKept(ctx context.Context, release Release) error {
	// Nothing runs this again for an unchanged release, so it outlasts an outage.
	return c.until(ctx, "the CRDs of release "+release.Name+" to be marked as kept", func() error {
		if err := c.markKept(ctx, release); err != nil {
			return notYetError{err}
		}
		return nil
	})
}

// MarkKeptDuringInstall does the same for an atomic install that is about to start. If that fails, Helm
// uninstalls it at once, with the CRDs that it has adopted from an earlier release.
func (c *Cluster) MarkKeptDuringInstall(ctx context.Context, release Release, timeout time.Duration) {
	seen := "" // Helm writes its record anew after each of the chart's hooks
	_ = wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		revisions, err := c.history(ctx, release)
		switch {
		case err != nil:
			return false, nil
		case len(revisions) == 0:
			return seen != "", nil
		case revisions[0].status() != "pending-install":
			return true, nil
		case revisions[0].ResourceVersion != seen && c.mark(ctx, release, revisions[0]) == nil:
			seen = revisions[0].ResourceVersion
		}
		return false, nil
	})
}

func (c *Cluster) markKept(ctx context.Context, release Release) error {
	revisions, err := c.history(ctx, release)
	if err != nil || len(revisions) == 0 {
		return err
	}
	return c.mark(ctx, release, revisions[0])
}

func (c *Cluster) mark(ctx context.Context, release Release, r revision) error {
	fields, err := r.read()
	if err != nil || fields["manifest"] == nil {
		return err
	}
	var manifest string
	if err := json.Unmarshal(fields["manifest"], &manifest); err != nil {
		return err
	}
	marked, err := withKeepPolicy(manifest)
	if err != nil || marked == manifest {
		return err
	}
	if fields["manifest"], err = json.Marshal(marked); err != nil {
		return err
	}
	return c.write(ctx, release, r, fields)
}

// withKeepPolicy edits a manifest as Helm writes it, with a comment at the start of each document.
func withKeepPolicy(manifest string) (string, error) {
	headers, documents := sourceComment.FindAllString(manifest, -1), sourceComment.Split(manifest, -1)
	var marked strings.Builder
	marked.WriteString(documents[0])
	for i, document := range documents[1:] {
		var object manifests.Object
		if mayBeKept.MatchString(document) {
			if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
				return "", err
			}
		}
		if mustKeep(&object) && object.GetAnnotations()[manifests.HelmPolicy] == "" {
			object.Annotate(manifests.HelmPolicy, "keep")
			text, err := object.MarshalJSON()
			if err != nil {
				return "", err
			}
			document = string(text)
		}
		marked.WriteString(headers[i] + document)
	}
	return marked.String(), nil
}

// mustKeep picks CRDs, whose deletion takes every object of their kinds, and aggregated roles. Kubernetes
// puts such a role back if its parts go at the same moment, and the uninstall then waits for it in vain.
// Without its parts it grants nothing.
func mustKeep(object *manifests.Object) bool {
	return object.GroupKind() == manifests.CRDKind || object.GetKind() == "ClusterRole" && object.Object["aggregationRule"] != nil
}
