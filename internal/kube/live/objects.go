package live

import (
	"context"
	"errors"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gkegpu/gkegpu/manifests"
)

// unanswered matches the API server's words for a webhook that it could not reach.
var unanswered = regexp.MustCompile(`failed calling webhook|conversion webhook for .* failed`)

// AwaitAnswer returns once the object's kind is served and every webhook that guards it answers,
// which a ready pod does not prove. Whether the answer is yes is left to the real request.
func (c *Cluster) AwaitAnswer(ctx context.Context, object *manifests.Object) error {
	return c.until(ctx, object.Title(), func() error { return c.dryRun(ctx, object) })
}

func (c *Cluster) dryRun(ctx context.Context, object *manifests.Object) error {
	client, err := c.client(ctx, object)
	if err != nil {
		return err
	}
	_, err = client.Apply(ctx, object.GetName(), &object.Unstructured,
		metav1.ApplyOptions{FieldManager: fieldManager, Force: true, DryRun: []string{metav1.DryRunAll}})
	if err != nil && unanswered.MatchString(err.Error()) {
		return notYetError{err}
	}
	return ctx.Err()
}

// AwaitOthersWebhooks is AwaitAnswer for a chart's objects. It passes over the kinds and webhooks
// that the release brings itself, since the run that is about to start may be what mends them.
func (c *Cluster) AwaitOthersWebhooks(ctx context.Context, objects []*manifests.Object, release Release) error {
	own := regexp.MustCompile(`\.` + regexp.QuoteMeta(release.Namespace) + `\.svc\b`)
	for _, object := range OneOfEachKind(objects) {
		if object.GroupKind() == manifests.CRDKind {
			continue
		}
		err := c.until(ctx, object.Title(), func() error {
			err := c.dryRun(ctx, object)
			var notYet notYetError
			if errors.As(err, &notYet) && (errors.Is(notYet.error, errNotServed) || own.MatchString(err.Error())) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// OneOfEachKind picks the first object of each kind in each namespace.
func OneOfEachKind(objects []*manifests.Object) []*manifests.Object {
	seen := map[[3]string]bool{}
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifests.Object) bool {
		key := [3]string{object.GetAPIVersion(), object.GetKind(), object.GetNamespace()}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// get returns nil for an object that does not exist.
func (c *Cluster) get(ctx context.Context, object *manifests.Object) (*unstructured.Unstructured, error) {
	client, err := c.client(ctx, object)
	if err != nil {
		return nil, err
	}
	found, err := client.Get(ctx, object.GetName(), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil //nolint:nilnil // absence is an answer
	case err != nil && unanswered.MatchString(err.Error()):
		return nil, notYetError{err}
	}
	return found, err
}

// AwaitExistence waits for the object that a patch is meant for. Applying the patch would create it.
func (c *Cluster) AwaitExistence(ctx context.Context, object *manifests.Object) error {
	return c.until(ctx, object.Title(), func() error {
		found, err := c.get(ctx, object)
		if err == nil && found == nil {
			return notYetError{errors.New("it is to be patched and does not exist: correct its name, or create it instead")}
		}
		return err
	})
}

// CheckOwner fails if the object exists with another value of the annotation. Taking it over would
// end in deleting it from under its owner.
func (c *Cluster) CheckOwner(ctx context.Context, object *manifests.Object, annotation string) error {
	return c.until(ctx, object.Title(), func() error {
		found, err := c.get(ctx, object)
		switch {
		case err != nil || found == nil:
			return err
		case found.GetDeletionTimestamp() != nil:
			return notYetError{errors.New("an older one is still being deleted")}
		case found.GetAnnotations()[annotation] != object.GetAnnotations()[annotation]:
			return errors.New("it exists already and belongs to something else. " +
				"To change some of its fields, put it in a source with patch: true; to replace it, delete it first")
		}
		return nil
	})
}
