package live

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// releaseAnnotation names the release that an object belongs to.
const releaseAnnotation = "meta.helm.sh/release-name"

// Release is a Helm release of this stack.
type Release struct {
	Namespace, Name string
	// Description is in Helm's record of each revision that this stack completed.
	Description string
}

// revision is the Secret in which Helm records one install or upgrade.
type revision struct{ corev1.Secret }

// record holds the fields of a revision, unparsed, so that writing it back loses nothing.
type record map[string]json.RawMessage

func (r Release) secrets() string { return "/api/v1/namespaces/" + r.Namespace + "/secrets" }

// history lists a release's revisions, newest first.
func (c *Cluster) history(ctx context.Context, release Release) ([]revision, error) {
	var list struct{ Items []revision }
	if err := c.list(ctx, release.secrets(), "owner=helm,name="+release.Name, &list); err != nil {
		return nil, fmt.Errorf("reading the history of release %s: %w", release.Name, err)
	}
	slices.SortFunc(list.Items, func(a, b revision) int { return cmp.Compare(b.number(), a.number()) })
	return list.Items, nil
}

func (r revision) number() int {
	number, _ := strconv.Atoi(r.Labels["version"])
	return number
}

func (r revision) status() string { return r.Labels["status"] }

func (r revision) read() (record, error) {
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(r.Data["release"])))
	var fields record
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&fields)
	}
	if err != nil {
		return nil, fmt.Errorf("reading Helm's record %s: %w", r.Name, err)
	}
	return fields, nil
}

func (c *Cluster) write(ctx context.Context, release Release, r revision, fields record) error {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if err := cmp.Or(json.NewEncoder(zipper).Encode(fields), zipper.Close()); err != nil {
		return err
	}
	patch, err := json.Marshal(corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{ResourceVersion: r.ResourceVersion}, // so that it fails if Helm has written since
		Data:       map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, zipped.Bytes())},
	})
	if err != nil {
		return err
	}
	return c.rest.Patch(types.MergePatchType).AbsPath(release.secrets(), r.Name).Body(patch).Do(ctx).Error()
}

func (c *Cluster) forget(ctx context.Context, release Release, revisions []revision) error {
	for _, r := range revisions {
		if err := c.rest.Delete().AbsPath(release.secrets(), r.Name).Do(ctx).Error(); err != nil {
			return fmt.Errorf("removing Helm's record %s: %w", r.Name, err)
		}
	}
	return nil
}

// ForgetOrphan frees the name of a release that an interrupted run installed and did not get into the
// state. Its objects stay, and the next install adopts them. Somebody else's release is refused.
func (c *Cluster) ForgetOrphan(ctx context.Context, release Release) error {
	revisions, err := c.history(ctx, release)
	if err != nil {
		return err
	}
	for _, r := range revisions {
		if r.status() != "deployed" {
			continue
		}
		fields, err := r.read()
		if err != nil {
			return err
		}
		var info struct{ Description string }
		if json.Unmarshal(fields["info"], &info) != nil || info.Description != release.Description {
			return fmt.Errorf("the cluster has a Helm release %s/%s that this stack did not install: "+
				"switch it off in the stack to go on using that one, or uninstall it", release.Namespace, release.Name)
		}
	}
	return c.forget(ctx, release, revisions)
}

// ForgetInterrupted drops an upgrade that never ended, which Helm takes for one that is still running.
func (c *Cluster) ForgetInterrupted(ctx context.Context, release Release) error {
	revisions, err := c.history(ctx, release)
	if err != nil || len(revisions) < 2 || !strings.HasPrefix(revisions[0].status(), "pending-") {
		return err
	}
	return c.forget(ctx, release, revisions[:1])
}
