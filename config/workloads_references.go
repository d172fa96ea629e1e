package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkegpu/gkegpu/manifests"
)

// checkUsersObjects looks for what would fail at the API server, or leave a pod pending, in the middle of a run.
func (w *workloadsPlanner) checkUsersObjects() {
	index := manifests.NewIndex(w.plan.Workloads.Set, w.plan.Inference.Set)
	reported := map[string]int{}
	for i := range w.users {
		object, at := &w.users[i], w.at.report
		before := len(at.errors) + len(at.warnings)
		if reported[object.Source] >= maxSourceProblems {
			continue
		}
		if problem := object.Validate(); problem != nil {
			w.sources[object.Source].report(problem)
		} else if w.checkKind(index, object); !w.incomplete && w.stack.Cluster.Existing == nil {
			w.checkReferences(index, object)
		}
		w.checkVolumes(index, object)
		reported[object.Source] += len(at.errors) + len(at.warnings) - before
	}
}

// doubt warns of one of the user's objects.
func (w *workloadsPlanner) doubt(object *manifests.Object, why, fix string) {
	w.sources[object.Source].at.warn(nil, fmt.Sprintf("%s: %.200s: %s", object.Place, object.Title(), why), fix)
}

func (w *workloadsPlanner) hasUsersCharts() bool {
	return slices.ContainsFunc(w.plan.Workloads.Charts, func(chart manifests.Chart) bool { return chart.Users })
}

func (w *workloadsPlanner) checkKind(index *manifests.Index, object *manifests.Object) {
	kind := object.GroupVersionKind()
	everyday, versions := manifests.EverydayKinds(kind.Group), index.ServedVersions(object)
	switch {
	case object.Typed():
	case slices.Contains(everyday, kind.Kind):
		w.refuse(object, "this API version has been removed, or never was", "use "+kind.GroupKind().WithVersion("v1").GroupVersion().String())
	case len(everyday) > 0:
		w.refuse(object, kind.GroupVersion().String()+" has no such kind", choose(kind.Kind, everyday))
	case len(versions) > 0 && !slices.Contains(versions, kind.Version):
		w.refuse(object, "its CRD does not serve "+kind.Version, choose(kind.Version, versions))
	case index.Served(object):
	case !strings.Contains(kind.Group, "."):
		w.refuse(object, fmt.Sprintf("Kubernetes has no API group %.80q", kind.Group), "correct apiVersion")
	case !w.incomplete && !w.hasUsersCharts() && w.stack.Cluster.Existing == nil:
		w.doubt(object, "nothing in the stack defines this kind", "add its CRD or its chart, unless the cluster has it already")
	}
}

func (w *workloadsPlanner) checkReferences(index *manifests.Index, object *manifests.Object) {
	references := object.References()
	if namespace := object.GetNamespace(); namespace != "" {
		references = slices.Insert(references, 0, manifests.Reference{Kind: "Namespace", Name: namespace, Required: true})
	}
	seen := map[manifests.Reference]bool{}
	for _, r := range references {
		if !r.Required || seen[r] || index.Find(r) != nil || w.provided(r) || slices.Contains(w.sources[object.Source].Existing, r.Kind+"/"+r.Name) {
			continue
		}
		seen[r] = true
		why := fmt.Sprintf("it needs %.200s, which nothing in the stack creates", r.Title())
		fix := fmt.Sprintf("add it to a source, or list %s/%.200s under this source's existing", r.Kind, r.Name)
		if near, ok := nearest(r.Name, index.Names(r)); ok {
			fix = fmt.Sprintf("did you mean %q? If not, %s", near, fix)
		}
		// A chart may create anything, and a custom kind may mean anything by its fields.
		if understood := object.BuiltIn() || object.GroupKind().Group == manifests.KueueGroup || r.Kind == "Namespace"; !understood {
			w.doubt(object, why, fix)
		} else if !w.hasUsersCharts() {
			w.refuse(object, why, fix)
		} else if !w.chartMayCreate(r) {
			w.doubt(object, why, fix)
		}
		if r.Kind == "Namespace" {
			return
		}
	}
}

func (w *workloadsPlanner) chartMayCreate(r manifests.Reference) bool {
	return r.Kind != "Namespace" && slices.ContainsFunc(w.plan.Workloads.Charts, func(chart manifests.Chart) bool {
		return chart.Users && (r.Namespace == "" || r.Namespace == chart.Namespace)
	})
}

// provided reports whether Kubernetes, GKE or a built-in chart brings the object.
func (w *workloadsPlanner) provided(r manifests.Reference) bool {
	fromChart := slices.ContainsFunc(w.plan.Workloads.Charts, func(chart manifests.Chart) bool {
		return r.Kind == "Namespace" && r.Name == chart.Namespace ||
			!chart.Users && (r.Namespace == chart.Namespace || r.Kind == "ClusterRole" && strings.HasPrefix(r.Name, chart.Name+"-"))
	})
	if fromChart || r.Namespace != "default" && systemNamespace(r.Namespace) {
		return true
	}
	switch r.Kind {
	case "Namespace":
		return systemNamespace(r.Name)
	case "ServiceAccount":
		return r.Name == "default"
	case "ConfigMap":
		return r.Name == "kube-root-ca.crt" || r.Name == "istio-ca-root-cert"
	case "ClusterRole":
		return strings.Contains(r.Name, ":") || slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, r.Name)
	case "PriorityClass":
		return strings.HasPrefix(r.Name, "system-") || r.Name == "gmp-critical"
	case "RuntimeClass":
		return r.Name == "gvisor" || strings.HasPrefix(r.Name, "nvidia")
	case "StorageClass":
		return r.Name == "standard" || strings.HasSuffix(r.Name, "-rwo") || strings.HasSuffix(r.Name, "-rwx") || strings.HasPrefix(r.Name, "gcsfusecsi-")
	}
	return false
}
