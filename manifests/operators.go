package manifests

import (
	"cmp"
	"slices"
)

// operators holds, by CRD, the workloads that act on its objects. They must run while such an object
// is created, and until it is gone, since only they can clear its finalizers.
type operators map[*Object][]*Object

// accounts are the service accounts of an object's pods.
func (x *Index) accounts(o *Object) []Reference {
	var accounts []Reference
	for _, pod := range x.pods[o] {
		accounts = append(accounts, Reference{
			Kind: "ServiceAccount", Namespace: o.GetNamespace(), Name: cmp.Or(pod.Spec.ServiceAccountName, "default"),
		})
	}
	return accounts
}

func (x *Index) findOperators() operators {
	writers := map[string][]*Object{} // by API group
	neighbours := map[string][]*Object{}
	for _, workload := range x.objects {
		if workload.GroupKind().Group != "apps" || workload.Patch {
			continue
		}
		for _, group := range x.writtenGroups(workload) {
			writers[group] = append(writers[group], workload)
		}
		if workload.Source != "" && x.selfContained(workload) {
			neighbours[workload.Source] = append(neighbours[workload.Source], workload)
		}
	}
	// Where no role tells, an operator is taken to ship beside its CRD, in a source of few workloads.
	const few = 5
	found := operators{}
	for kind, crd := range x.crds {
		switch {
		case len(writers[kind.Group]) > 0:
			found[crd] = writers[kind.Group]
		case len(writers["*"]) > 0:
			found[crd] = writers["*"]
		case len(neighbours[crd.Source]) <= few:
			found[crd] = neighbours[crd.Source]
		}
	}
	return found
}

// writtenGroups are the API groups whose objects a workload's roles let it change.
func (x *Index) writtenGroups(workload *Object) []string {
	var groups []string
	for _, account := range x.accounts(workload) {
		for _, binding := range x.bindings[account] {
			roleRef := binding.tree().at("roleRef")
			if roleRef.text("name") == "cluster-admin" {
				groups = append(groups, "*")
			}
			role := x.Find(Reference{Kind: roleRef.text("kind"), Namespace: binding.GetNamespace(), Name: roleRef.text("name")})
			if role == nil {
				continue
			}
			for _, rule := range role.tree().list("rules") {
				if overlaps(rule.texts("verbs"), "update", "patch") {
					groups = append(groups, rule.texts("apiGroups")...)
				}
			}
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// selfContained reports whether a workload can start without something that a custom object may make.
func (x *Index) selfContained(workload *Object) bool {
	return !slices.ContainsFunc(workload.References(), func(r Reference) bool {
		return r.Required && r.Namespace != "" && r.Name != "default" && x.Find(r) == nil
	})
}

// overlaps reports whether the list in a rule has a wildcard or one of the values.
func overlaps(list []string, values ...string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(values, item) })
}
