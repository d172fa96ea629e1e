package manifests

import "slices"

// graph says what each node comes after. It never holds a cycle.
type graph map[Ref][]Ref

func (g graph) add(from Ref, to ...Ref) { g[from] = append(g[from], to...) }

func (g graph) addObjects(from Ref, to ...*Object) {
	for _, o := range to {
		if o != nil {
			g.add(from, o.Ref())
		}
	}
}

// adopt takes the wishes that close no cycle. It judges all together, so that the outcome does not
// depend on the order of the objects.
func (g graph) adopt(wishes graph) {
	cycleOf := map[Ref]int{}
	for i, component := range components(g, wishes) {
		for _, node := range component {
			cycleOf[node] = i
		}
	}
	for from, targets := range wishes {
		for _, to := range targets {
			if cycleOf[from] != cycleOf[to] {
				g.add(from, to)
			}
		}
	}
}

// components finds the strongly connected components of the union of graphs, by Tarjan's algorithm.
// Each is listed after those that it points to.
func components(graphs ...graph) [][]Ref {
	var (
		found [][]Ref
		stack []Ref
		visit func(Ref) int
	)
	const closed = -1
	depth := map[Ref]int{} // place on the stack
	visit = func(node Ref) int {
		own := len(stack)
		depth[node], stack = own, append(stack, node)
		lowest := own
		for _, g := range graphs {
			for _, next := range g[node] {
				if at, seen := depth[next]; !seen {
					lowest = min(lowest, visit(next))
				} else if at != closed {
					lowest = min(lowest, at)
				}
			}
		}
		if lowest == own {
			for _, member := range stack[own:] {
				depth[member] = closed
			}
			found, stack = append(found, slices.Clone(stack[own:])), stack[:own]
		}
		return lowest
	}
	for _, g := range graphs {
		for _, node := range sortedKeys(g) {
			if _, seen := depth[node]; !seen {
				visit(node)
			}
		}
	}
	return found
}

// reach adds to seen the nodes that start comes after, directly or not, and start itself.
func (g graph) reach(start Ref, seen map[Ref]bool) {
	if !seen[start] {
		seen[start] = true
		for _, next := range g[start] {
			g.reach(next, seen)
		}
	}
}
