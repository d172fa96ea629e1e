package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/internal/kube/live"
	"github.com/gkegpu/gkegpu/manifests"
)

const (
	releaseToken   = "kubernetes:helm.sh/v3:Release"
	releaseTimeout = 10 * time.Minute
	releaseHistory = 5
)

// release is how the hooks find a chart's release, and know it for this stack's.
func (a *applier) release(chart *manifests.Chart) live.Release {
	return live.Release{
		Namespace: chart.Namespace, Name: chart.Name,
		Description: "Managed by the Pulumi stack " + a.ctx.Project() + "/" + a.ctx.Stack(),
	}
}

// registerChart adds to a plain release what Helm lacks: the CRDs in crds/ follow the chart's version,
// and those in templates/ outlive it.
func (a *applier) registerChart(step manifests.Step, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	chart, release := step.Chart, a.release(step.Chart)
	prepare := func(ctx context.Context, cluster *live.Cluster) error { return a.prepareChart(ctx, cluster, chart) }
	work := tasks{
		beforeCreate: func(ctx context.Context, cluster *live.Cluster) error {
			if !chart.Users && !slices.ContainsFunc(step.After, a.guards) {
				// With no CRD to upgrade and no webhook to wait for, rendering the chart would only take time.
				if kept, err := cluster.HasCRDs(ctx, chart.Groups); err != nil || !kept {
					return err
				}
			}
			err := prepare(ctx, cluster)
			if err == nil && chart.Atomic {
				go cluster.MarkKeptDuringInstall(a.ctx.Context(), release, cmp.Or(chart.Timeout, releaseTimeout))
			}
			return err
		},
		beforeUpdate: prepare,
		after:        func(ctx context.Context, cluster *live.Cluster) error { return cluster.MarkKept(ctx, release) },
	}
	if len(chart.Groups) > 0 {
		work.afterUpdate = func(ctx context.Context, cluster *live.Cluster) error { return cluster.AwaitOldPods(ctx, release) }
	}
	inputs := map[string]any{"values": chart.Values}
	if chart.Users {
		inputs["values"] = secretLeaves(chart.Values)
	}
	if nulls := nullsOf(chart.Values); len(nulls) > 0 {
		// A null removes one of the chart's defaults, and survives the trip only inside a file.
		text, err := json.Marshal(nulls)
		if err != nil {
			return nil, err
		}
		inputs["valueYamlFiles"] = []any{pulumi.NewStringAsset(string(text))}
	}
	return a.registerRelease(chart, inputs, work, opts)
}

// guards reports whether ref is a chart whose webhooks intercept built-in kinds.
func (a *applier) guards(ref manifests.Ref) bool {
	return slices.ContainsFunc(slices.Concat(a.Earlier.set.Charts, a.Set.Charts), func(chart manifests.Chart) bool {
		return manifests.ChartRef(chart.Name) == ref && len(chart.Guards) > 0
	})
}

func (a *applier) registerRelease(chart *manifests.Chart, inputs map[string]any, work tasks, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	release, name := a.release(chart), a.name+":"+chart.Name
	inputs["name"], inputs["namespace"], inputs["description"] = release.Name, release.Namespace, release.Description
	inputs["chart"], inputs["createNamespace"] = chart.Chart, true
	inputs["atomic"], inputs["cleanupOnFail"], inputs["skipAwait"] = chart.Atomic, chart.Atomic, chart.NoWait
	inputs["timeout"], inputs["maxHistory"] = int(cmp.Or(chart.Timeout, releaseTimeout).Seconds()), releaseHistory
	inputs["resetValues"] = true // or removing the last value would bring back the previous ones
	// Against a current API server Helm's client-side validation checks nothing, and parses a schema for each object.
	inputs["disableOpenapiValidation"] = true
	if chart.Version != "" {
		inputs["version"] = chart.Version
	}
	if chart.Repo != "" {
		inputs["repositoryOpts"] = map[string]any{"repo": chart.Repo}
	}
	work.beforeCreate = then(func(ctx context.Context, cluster *live.Cluster) error { return cluster.ForgetOrphan(ctx, release) }, work.beforeCreate)
	work.beforeUpdate = then(func(ctx context.Context, cluster *live.Cluster) error { return cluster.ForgetInterrupted(ctx, release) }, work.beforeUpdate)
	// A release that moves to another namespace would otherwise clash with its own cluster-wide objects.
	opts = append(opts, pulumi.DeleteBeforeReplace(true), pulumi.ResourceHooks(a.hooks.bind(releaseToken, name, work)))
	return a.registerResource(releaseToken, name, inputs, opts)
}

func then(first, second task) task {
	return func(ctx context.Context, cluster *live.Cluster) error {
		if err := first(ctx, cluster); err != nil {
			return err
		}
		return second(ctx, cluster)
	}
}

// prepareChart applies the CRDs in the chart's crds/ folders, and waits for the webhooks that guard the rest.
func (a *applier) prepareChart(ctx context.Context, cluster *live.Cluster, chart *manifests.Chart) error {
	templated, err := a.render(chart, false)
	if err != nil && chart.Users {
		// The install says so too if the chart is at fault, and some charts render only against a cluster.
		return a.ctx.Log.Warn(fmt.Sprintf("the CRDs of chart %s are not upgraded: %v", chart.Name, err), nil)
	} else if err != nil {
		return err
	}
	all, err := a.render(chart, true)
	if err != nil {
		return err
	}
	for i := range len(all) - len(templated) { // Helm lists crds/ first
		if err := cluster.ApplyCRD(ctx, &all[i]); err != nil {
			return err
		}
	}
	var guarded []*manifests.Object
	for i := range templated {
		if object := &templated[i]; !slices.Contains(chart.Groups, object.GroupKind().Group) {
			guarded = append(guarded, object)
		}
	}
	return cluster.AwaitOthersWebhooks(ctx, guarded, a.release(chart))
}

// render asks the provider for `helm template`.
func (a *applier) render(chart *manifests.Chart, withCRDFolders bool) ([]manifests.Object, error) {
	options := map[string]any{
		"release_name": chart.Name, "namespace": chart.Namespace, "values": chart.Values, "skip_crd_rendering": !withCRDFolders,
	}
	if chart.Repo != "" || strings.HasPrefix(chart.Chart, "oci://") {
		options["chart"], options["version"], options["fetch_opts"] = chart.Chart, chart.Version, map[string]string{"repo": chart.Repo}
	} else {
		options["path"] = chart.Chart
	}
	text, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	request := struct {
		Options string `pulumi:"jsonOpts"`
	}{string(text)}
	var response struct {
		Result []map[string]any `pulumi:"result"`
	}
	if err := a.ctx.Invoke("kubernetes:helm:template", &request, &response, pulumi.Provider(a.Target.Provider)); err != nil {
		return nil, err
	}
	objects := make([]manifests.Object, len(response.Result))
	for i, fields := range response.Result {
		objects[i].Object = fields
	}
	return objects, nil
}

// secretLeaves hides text, and leaves the keys to show in a diff.
func secretLeaves(values map[string]any) map[string]any {
	hidden := make(map[string]any, len(values))
	for name, value := range values {
		switch v := value.(type) {
		case map[string]any:
			hidden[name] = secretLeaves(v)
		case string, []any:
			hidden[name] = pulumi.ToSecret(v)
		default:
			hidden[name] = v
		}
	}
	return hidden
}

func nullsOf(values map[string]any) map[string]any {
	nulls := map[string]any{}
	for name, value := range values {
		if value == nil {
			nulls[name] = nil
		} else if nested, ok := value.(map[string]any); ok {
			if below := nullsOf(nested); len(below) > 0 {
				nulls[name] = below
			}
		}
	}
	return nulls
}
