package manifests

import (
	"slices"
	"strings"
)

// Step is one resource to register: an object, a chart, a bundle of objects, or with none of them
// the point at which a whole source is ready.
type Step struct {
	Ref    Ref
	Object *Object
	Chart  *Chart
	Bundle []*Object
	// After is sorted. It may name an earlier set's items, and prerequisites.
	After []Ref
	// Guarded says that a webhook or a new kind stands between the step's objects and the API server, and may
	// not answer yet.
	Guarded bool
}

// CycleError lists items that each wait for another of them.
type CycleError []Ref

func (e CycleError) Error() string {
	const shown = 6
	names := make([]string, min(len(e), shown))
	for i := range names {
		names[i] = string(e[i])
	}
	return "these wait for each other: " + strings.Join(names, ", ")
}

// ordering works out the dependencies of one set.
type ordering struct {
	*Index
	set   Set
	after graph
	// gates holds, for each item, the running software that has to answer for it.
	gates graph
}

// Order lists a set's steps, each after those that it waits for. The outcome depends on the content
// alone, not on the order of the set. What was applied earlier is waited for, and not listed.
func Order(set, earlier Set) ([]Step, error) {
	o := &ordering{Index: NewIndex(earlier, set), set: set, gates: graph{}}
	o.after = o.necessities()
	if _, err := sequence(o.after); err != nil {
		return nil, err
	}
	// The rest gives way to what came before it, where the two disagree.
	operators := o.findOperators()
	o.after.adopt(o.mentioned(operators))
	hooks := o.findWebhooks()
	o.after.adopt(o.beforeWebhooks(hooks))
	o.addGates(hooks, operators)
	o.after.adopt(o.gates)
	o.after.adopt(o.phases())
	return o.steps()
}

func (o *ordering) eachObject(visit func(*Object, Ref)) {
	for i := range o.set.Objects {
		visit(&o.set.Objects[i], o.set.Objects[i].Ref())
	}
}

// necessities are the edges without which a create fails, and those that were asked for.
func (o *ordering) necessities() graph {
	g, wanted := graph{}, map[Ref]bool{}
	ask := func(from Ref, after []Ref) {
		g.add(from, after...)
		for _, ref := range after {
			wanted[ref] = true
		}
	}
	o.eachObject(func(object *Object, ref Ref) {
		ask(ref, object.After)
		g.addObjects(ref, o.namespace(object.GetNamespace()), o.crds[object.GroupKind()])
		for _, chart := range o.groupCharts[object.GroupKind().Group] {
			g.add(ref, ChartRef(chart.Name))
		}
	})
	for _, chart := range o.set.Charts {
		ask(ChartRef(chart.Name), append([]Ref{SystemPool}, chart.After...))
		g.addObjects(ChartRef(chart.Name), o.namespace(chart.Namespace))
	}
	for _, object := range o.objects {
		if source := SourceRef(object.Source); wanted[source] {
			g.addObjects(source, object)
		}
	}
	return g
}

// mentioned orders each object after those that it names, and pods after what admits them.
func (o *ordering) mentioned(operators operators) graph {
	g := graph{}
	admitters := map[string][]*Object{}
	for _, admitter := range slices.Concat(o.byKind["ResourceQuota"], o.byKind["LimitRange"]) {
		admitters[admitter.GetNamespace()] = append(admitters[admitter.GetNamespace()], admitter)
	}
	o.eachObject(func(object *Object, ref Ref) {
		for _, mention := range object.References() {
			g.addObjects(ref, o.Find(mention))
		}
		for _, account := range o.accounts(object) {
			g.addObjects(ref, o.Find(account))
			g.addObjects(ref, o.bindings[account]...)
			g.addObjects(ref, admitters[object.GetNamespace()]...)
		}
	})
	for _, chart := range o.set.Charts {
		g.addObjects(ChartRef(chart.Name), admitters[chart.Namespace]...)
	}
	for crd, workloads := range operators {
		for _, workload := range workloads {
			g.addObjects(workload.Ref(), crd)
		}
	}
	return g
}

// phases places the user's charts, whose content is unknown: after CRDs and what a pod in their
// namespace may need, and before the user's pods, patches and custom objects.
func (o *ordering) phases() graph {
	g := graph{}
	for _, chart := range o.charts {
		if !chart.Users {
			continue
		}
		chartRef := ChartRef(chart.Name)
		_, inThisSet := o.after[chartRef]
		o.eachObject(func(object *Object, ref Ref) {
			kind := object.GroupKind()
			understood := object.BuiltIn() || object.FromGKE() || len(o.groupCharts[kind.Group]) > 0
			switch {
			case object.Patch || object.Source != "" && (len(o.pods[object]) > 0 || !understood):
				g.add(ref, chartRef)
				o.gates.add(ref, chartRef)
			case len(o.pods[object]) > 0 || !inThisSet:
			case kind == CRDKind || kind.Kind == "PriorityClass" || kind.Kind == "StorageClass" || object.GetNamespace() == chart.Namespace:
				g.add(chartRef, ref)
			}
		})
	}
	return g
}

func (o *ordering) steps() ([]Step, error) {
	steps := map[Ref]*Step{}
	for i := range o.set.Charts {
		ref := ChartRef(o.set.Charts[i].Name)
		steps[ref] = &Step{Ref: ref, Chart: &o.set.Charts[i]}
	}
	bundled := o.bundled()
	stepOf := func(ref Ref) Ref {
		if bundle, ok := bundled[ref]; ok {
			return bundle
		}
		return ref
	}
	for _, object := range o.objects {
		if source := SourceRef(object.Source); len(o.after[source]) > 0 {
			steps[source] = &Step{Ref: source}
		}
	}
	o.eachObject(func(object *Object, ref Ref) {
		step := steps[stepOf(ref)]
		if step == nil {
			step = &Step{Ref: stepOf(ref)}
			steps[step.Ref] = step
		}
		if step.Ref == ref {
			step.Object = object
		} else {
			step.Bundle = append(step.Bundle, object)
		}
		step.Guarded = step.Guarded || !object.BuiltIn() || len(o.gates[ref]) > 0
	})

	merged := graph{}
	for from, targets := range o.after {
		merged.add(stepOf(from))
		for _, to := range targets {
			if stepOf(to) != stepOf(from) {
				merged.add(stepOf(from), stepOf(to))
			}
		}
	}
	for ref, targets := range merged {
		slices.Sort(targets)
		merged[ref] = slices.Compact(targets)
	}
	refs, err := sequence(merged)
	var ordered []Step
	for _, ref := range refs {
		if step := steps[ref]; step != nil {
			step.After = merged[ref]
			ordered = append(ordered, *step)
		}
	}
	return ordered, err
}

// sequence sorts a graph, or names a cycle in it.
func sequence(g graph) ([]Ref, error) {
	var refs []Ref
	for _, component := range components(g) {
		if len(component) > 1 || slices.Contains(g[component[0]], component[0]) {
			slices.Sort(component)
			return nil, CycleError(component)
		}
		refs = append(refs, component[0])
	}
	return refs, nil
}
