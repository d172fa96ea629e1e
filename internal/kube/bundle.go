package kube

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gkegpu/gkegpu/internal/kube/live"
	"github.com/gkegpu/gkegpu/manifests"
)

//go:embed bundle
var bundleChart embed.FS

// registerBundle makes one Helm release of many objects. Each is one value, so a preview names those that change.
func (a *applier) registerBundle(step manifests.Step, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	folder, err := a.writeBundleChart()
	if err != nil {
		return nil, err
	}
	objects := map[string]any{}
	for _, object := range step.Bundle {
		text, err := object.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects[string(object.Ref())] = string(text)
		if object.GroupKind() == manifests.SecretKind {
			objects[string(object.Ref())] = pulumi.ToSecret(string(text))
		}
	}
	chart := &manifests.Chart{
		Name: manifests.BundleRelease(step.Bundle[0].Bundle), Namespace: metav1.NamespaceDefault, Chart: folder,
		NoWait: !slices.ContainsFunc(step.Bundle, func(o *manifests.Object) bool { return !o.NoWait }),
	}
	chart.Atomic = !chart.NoWait // Helm cannot roll back without waiting
	prepare := func(ctx context.Context, cluster *live.Cluster) error {
		if !step.Guarded {
			return nil
		}
		for _, object := range live.OneOfEachKind(step.Bundle) {
			if err := cluster.AwaitAnswer(ctx, object); err != nil {
				return err
			}
		}
		return nil
	}
	inputs := map[string]any{"values": map[string]any{"objects": objects}}
	return a.registerRelease(chart, inputs, tasks{beforeCreate: prepare, beforeUpdate: prepare}, opts)
}

// writeBundleChart puts the chart where the provider can read it. The path is relative to the project,
// so that it is the same on every machine. An inline program has no project folder, and uses the cache.
func (a *applier) writeBundleChart() (string, error) {
	root := ".gkegpu"
	if a.ctx.RootDirectory() == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(cache, "gkegpu", "charts")
	}
	if err := replaceFile(root, ".gitignore", []byte("*\n")); err != nil {
		return "", err
	}
	err := fs.WalkDir(bundleChart, "bundle", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := bundleChart.ReadFile(name)
		if err != nil {
			return err
		}
		return replaceFile(root, name, text)
	})
	return filepath.ToSlash(filepath.Join(root, "bundle")), err
}

// replaceFile never shows another run a half-written file.
func replaceFile(root, name string, text []byte) error {
	target := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
		return err
	}
	draft, err := os.CreateTemp(root, "draft")
	if err != nil {
		return err
	}
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}
