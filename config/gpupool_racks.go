package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/internal/names"
)

// Placement keeps a pool's nodes close together.
type Placement struct {
	Compact bool
	// Policy is the name of a resource policy, or empty.
	Policy string
	// Topology, such as 1x72, is set where the pool creates that policy for its racks.
	Topology string
}

func (g GPUPool) placement(pool GPUPoolPlan) Placement {
	at, m := pool.at, pool.Machine
	checkName(at.field("placementPolicy"), g.PlacementPolicy, names.MaxLabel)
	placement := Placement{Compact: g.CompactPlacement || g.PlacementPolicy != "" || m.RackNodes > 0, Policy: g.PlacementPolicy}
	asking, value := at.field("compactPlacement"), any(true)
	if g.PlacementPolicy != "" {
		asking, value = at.field("placementPolicy"), g.PlacementPolicy
	}
	switch {
	case !placement.Compact:
	case m.RackNodes > 0 && g.PlacementPolicy == "":
		placement.Policy, placement.Topology = pool.cloudName(names.MaxLabel, g.Name, "racks"), "1x"+strconv.Itoa(m.RackNodes*m.GPUs)
	case m.RackNodes > 0:
	case pool.Capacity == machines.Queued, pool.Capacity == machines.FlexStart && !m.Fabric.OverRoCE():
		asking.fail(value, fmt.Sprintf("Google decides where %s nodes go in a pool with capacity: %s", m.Name, pool.Capacity), "remove it, or change capacity")
	case pool.MaxNodes > m.CompactNodes:
		asking.fail(value, fmt.Sprintf("compact placement takes at most %d nodes of %s, and the pool has %d", m.CompactNodes, m.Name, pool.MaxNodes),
			"remove it, or split the pool")
	}
	return placement
}

// nodePools splits a pool into racks, filled in order. Each is named as one of many, and what it
// holds depends only on those before it, so growing leaves the full ones alone.
func (g GPUPool) nodePools(pool GPUPoolPlan) []GPUNodePool {
	size := pool.Machine.RackNodes
	if size == 0 {
		if len(g.SubBlocks) > 0 {
			pool.at.field("subBlocks").fail(g.SubBlocks, pool.MachineType+" does not come in racks",
				"remove it, and write reservation as NAME/reservationBlocks/BLOCK/reservationSubBlocks/SUB-BLOCK")
		}
		return []GPUNodePool{{pool.NodePoolPlan, pool.Reservation.Path()}}
	}

	racks := make([]GPUNodePool, max((pool.MaxNodes+size-1)/size, 1))
	pins := g.pins(pool, len(racks))
	if len(pins) > len(racks) {
		racks = make([]GPUNodePool, len(pins))
	}
	for i := range racks {
		rack := GPUNodePool{pool.NodePoolPlan, pool.Reservation.Path()}
		rack.Name = names.Join(names.MaxPool, g.Name, "rack", strconv.Itoa(i+1))
		if pins != nil {
			rack.Name, rack.Reservation = names.Join(names.MaxPool, g.Name, pins[i].Block, pins[i].SubBlock), pins[i].Path()
		}
		rack.MinNodes, rack.MaxNodes = min(max(pool.MinNodes-i*size, 0), size), min(max(pool.MaxNodes-i*size, 0), size)
		if slices.ContainsFunc(racks[:i], func(r GPUNodePool) bool { return r.Name == rack.Name }) {
			pool.at.field("subBlocks").index(i).fail(g.SubBlocks[i], "an earlier entry names the same rack", "remove the repeat")
			return nil
		}
		racks[i] = rack
	}
	return racks
}

var subBlockPath = regexp.MustCompile(`^` + reservationPart + `/` + reservationPart + `$`)

// pins are the sub-blocks of the racks, or nil where Google picks them.
func (g GPUPool) pins(pool GPUPoolPlan, racks int) []Reservation {
	at, reservation := pool.at.field("subBlocks"), pool.Reservation
	need := fmt.Sprintf("%s make %s of up to %d, each in a sub-block of its own", counted(pool.MaxNodes, "node"), counted(racks, "rack"), pool.Machine.RackNodes)
	// An emptied pool keeps its racks.
	emptied := pool.MaxNodes == 0 && len(g.SubBlocks) <= maxNodesPerZone/pool.Machine.RackNodes+1
	switch {
	case reservation.Name == "":
		return nil
	case len(g.SubBlocks) == 0:
		if reservation.SubBlock != "" && racks > 1 {
			pool.at.field("reservation").fail(g.Reservation, need, "name the reservation alone here, and list the sub-blocks in subBlocks")
		}
		return nil
	case reservation.Block != "":
		pool.at.field("reservation").fail(g.Reservation, "subBlocks names the blocks too", "name the reservation alone here")
		return nil
	case len(g.SubBlocks) != racks && !emptied:
		at.fail(g.SubBlocks, need, fmt.Sprintf("list %d, or change the pool's size", racks))
		return nil
	}

	var pins []Reservation
	for i, text := range g.SubBlocks {
		if parts := subBlockPath.FindStringSubmatch(text); parts != nil {
			reservation.Block, reservation.SubBlock = parts[1], parts[2]
			pins = append(pins, reservation)
		} else {
			at.index(i).fail(text, "this is not a block and a sub-block", "write BLOCK/SUB-BLOCK, as `gcloud compute reservations sub-blocks list` names them")
		}
	}
	if len(pins) < len(g.SubBlocks) {
		return nil
	}
	return pins
}

// checkSubBlocksFree refuses a rack whose sub-block another pool has: even a few nodes hold all of it.
func (g GPUPoolPlan) checkSubBlocksFree(earlier []GPUPoolPlan) {
	for i, rack := range g.NodePools {
		at := g.at.field("subBlocks").index(i)
		switch {
		case g.Machine.RackNodes == 0 || g.Capacity != machines.Reservation:
			return
		case g.Reservation.SubBlock != "":
			at = g.at.field("reservation")
		case rack.Reservation == g.Reservation.Path():
			return
		}
		for _, other := range earlier {
			if slices.ContainsFunc(other.NodePools, func(n GPUNodePool) bool {
				return n.Reservation == rack.Reservation && slices.Equal(n.Zones, rack.Zones)
			}) {
				at.fail(rack.Reservation, "pool "+other.Name+" holds this sub-block, and a sub-block takes one node pool", "use another sub-block")
			}
		}
	}
}
