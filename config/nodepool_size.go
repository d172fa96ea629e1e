package config

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	maxNodesPerZone = 1000
	regionalZones   = 3 // how many GKE picks for a regional cluster
)

// planSize sets the size from the settings. A pool whose defaults hold no MaxNodes must state one.
// A refused size is left at zero.
func (n NodeSettings) planSize(at key, pool *NodePoolPlan) {
	least, most := pool.MinNodes, pool.MaxNodes
	pool.Autoscaled, pool.MinNodes, pool.MaxNodes = n.Nodes == nil, 0, 0

	switch {
	case slices.ContainsFunc([]string{"zones", "nodes", "minNodes", "maxNodes"}, at.refusedField):
	case n.Nodes != nil && (n.MinNodes != nil || n.MaxNodes != nil):
		at.field("nodes").fail(*n.Nodes, "a fixed size would fight the autoscaler that minNodes and maxNodes turn on",
			"keep either nodes, or minNodes and maxNodes")
	case n.Nodes != nil:
		if pool.checkTotal(at.field("nodes"), *n.Nodes, 0) && pool.checkEven(at.field("nodes"), *n.Nodes) {
			pool.MinNodes, pool.MaxNodes = *n.Nodes, *n.Nodes
		}
	case n.MaxNodes == nil && most == 0 && n.MinNodes != nil:
		at.field("maxNodes").fail(nil, "an autoscaled pool has no implicit maximum", "set maxNodes, or replace minNodes with nodes")
	case n.MaxNodes == nil && most == 0:
		at.field("nodes").fail(nil, "the pool has no size", "set nodes, or maxNodes to autoscale")
	default:
		most = valueOr(n.MaxNodes, most)
		least = valueOr(n.MinNodes, max(min(least, most), 0))
		if !pool.checkTotal(at.field("maxNodes"), most, 1) {
			return
		}
		if least < 0 || least > most {
			at.field("minNodes").fail(least, fmt.Sprintf("this must be between 0 and maxNodes, which is %d", most), "change minNodes or maxNodes")
			return
		}
		pool.MinNodes, pool.MaxNodes = least, most
	}
}

func (p NodePoolPlan) checkTotal(at key, total, least int) bool {
	switch most := maxNodesPerZone * p.zoneCount(); {
	case total < least:
		at.fail(total, fmt.Sprintf("this must be at least %d", least), "raise it")
	case total > most:
		at.fail(total, fmt.Sprintf("a pool holds at most %d nodes in a zone, so %d in all", maxNodesPerZone, most), "split it into several pools")
	default:
		return true
	}
	return false
}

func (p NodePoolPlan) checkEven(at key, total int) bool {
	zones := p.zoneCount()
	if spare := total % zones; spare != 0 {
		sizes := fmt.Sprint(total - spare + zones)
		if total > zones {
			sizes = fmt.Sprint(total-spare, " or ", sizes)
		}
		at.fail(total, fmt.Sprintf("this is a total, and GKE puts the same number of nodes in each of the pool's %d zones", zones),
			"use "+sizes+", or change the pool's zones")
		return false
	}
	return true
}

func (p NodePoolPlan) zoneCount() int { return cmp.Or(len(p.Zones), regionalZones) }

// NodesPerZone is the size that the pool starts with, counted as GKE counts it.
func (p NodePoolPlan) NodesPerZone() int { return p.MinNodes / p.zoneCount() }
