package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gkegpu/gkegpu/internal/names"
)

// Exclusion is a period without upgrades.
type Exclusion struct {
	// Name tells it from the others.
	Name string `json:"name,omitzero" required:"true"`
	// Start is a date, such as "2027-11-20", or an RFC 3339 time.
	Start string `json:"start,omitzero" required:"true"`
	// End is a date or a time too. A date means its midnight, in UTC.
	End string `json:"end,omitzero" required:"true"`
	// Scope is what it holds back. Unset, it is noUpgrades, which lasts 90 days at most. The
	// others need a release channel.
	Scope string `json:"scope,omitzero" enum:"noUpgrades,noMinorUpgrades,noMinorOrNodeUpgrades"`
}

// ExclusionPlan is a period without upgrades.
type ExclusionPlan struct {
	Name       string
	Start, End time.Time
	Scope      string // as GKE's API spells it
}

const (
	noUpgrades     = "NO_UPGRADES"
	noNodeUpgrades = "NO_MINOR_OR_NODE_UPGRADES"
	freezeName     = "freeze-until"

	maxExclusions     = 20
	maxFullExclusions = 3
	maxFullDays       = 90
	freezeNoticeDays  = 14
	// A minor version is supported for about supportMonths, and in no channel for more than longestSupportMonths.
	supportMonths        = 14
	longestSupportMonths = 24
)

// planFreeze gives the end of the freeze on node upgrades, or the zero time.
func planFreeze(at key, c Cluster, p *Plan) time.Time {
	switch c.FreezeUntil {
	case "none":
		return time.Time{}
	case "":
		if i := slices.IndexFunc(p.GPUPools, func(pool GPUPoolPlan) bool { return pool.NeedsFreeze }); i >= 0 {
			at.fail(nil, fmt.Sprintf("GKE upgrades nodes by draining them, which would end a multi-node job on the reserved pool %q", p.GPUPools[i].Name),
				`set it to a date after your runs, in quotes, such as "`+time.Now().AddDate(0, 6, 0).Format(time.DateOnly)+`", or to none to allow upgrades`)
		}
		return time.Time{}
	}

	until, ok := parseMoment(at, c.FreezeUntil)
	switch now := time.Now(); {
	case !ok:
	case c.Existing == nil && c.channel() == noChannel:
		at.fail(c.FreezeUntil, "GKE freezes node upgrades only in a release channel", "set it to none and autoUpgrade to false on the pools, or choose a releaseChannel")
	case until.Before(now):
		at.warn(c.FreezeUntil, "this date has passed, so GKE may drain nodes to upgrade them", "set a later date, or none")
	case until.Before(now.AddDate(0, 0, freezeNoticeDays)):
		at.warn(c.FreezeUntil, "this date is near, and from then GKE may drain nodes to upgrade them", "set a later date if jobs will still be running")
	default:
		checkWithinSupport(at, c.FreezeUntil, until)
	}
	return until
}

func planExclusions(at key, written []Exclusion, c Cluster, freeze time.Time) []ExclusionPlan {
	var plans []ExclusionPlan
	if freeze.After(longAgo()) {
		plans = append(plans, ExclusionPlan{Name: freezeName, Start: longAgo(), End: freeze, Scope: noNodeUpgrades})
	}
	if count := len(plans) + len(written); count > maxExclusions {
		at.fail(nil, fmt.Sprintf("GKE takes at most %d exclusions, freezeUntil among them, and there are %d", maxExclusions, count), "remove some")
		return nil
	}

	full := 0
	for i, exclusion := range written {
		at := at.index(i)
		if exclusion.Name == freezeName || slices.ContainsFunc(written[:i], func(e Exclusion) bool { return e.Name != "" && e.Name == exclusion.Name }) {
			at.field("name").fail(exclusion.Name, "an earlier exclusion or freezeUntil has this name", "rename it")
		}
		plan, ok := exclusion.plan(at, c)
		if ok && plan.Scope == noUpgrades {
			if full++; full > maxFullExclusions {
				at.fail(nil, fmt.Sprintf("GKE takes at most %d exclusions of scope noUpgrades", maxFullExclusions), "remove one, or narrow its scope")
				continue
			}
		}
		if ok {
			plans = append(plans, plan)
		}
	}
	slices.SortFunc(plans, func(a, b ExclusionPlan) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Name, b.Name)) })
	return plans
}

func (e Exclusion) plan(at key, c Cluster) (ExclusionPlan, bool) {
	checkName(at.field("name"), e.Name, names.MaxLabel)
	start, startOK := parseMoment(at.field("start"), e.Start)
	end, endOK := parseMoment(at.field("end"), e.End)
	scope, scopeOK := map[string]string{
		"": noUpgrades, "noUpgrades": noUpgrades, "noMinorUpgrades": "NO_MINOR_UPGRADES", "noMinorOrNodeUpgrades": noNodeUpgrades,
	}[e.Scope]

	switch {
	case !startOK || !endOK || !scopeOK:
	case !end.After(start):
		at.field("end").fail(e.End, "this is not after start, "+e.Start, "change one of the two")
	case scope == noUpgrades && end.Sub(start) > maxFullDays*oneDay:
		at.field("end").fail(e.End, fmt.Sprintf("an exclusion of scope noUpgrades lasts at most %d days", maxFullDays),
			"end it by "+start.AddDate(0, 0, maxFullDays).Format(time.DateOnly)+", or set scope to noMinorOrNodeUpgrades")
	case scope != noUpgrades && c.channel() == noChannel:
		at.field("scope").fail(e.Scope, "this scope needs a release channel", "remove it, or choose a releaseChannel")
	default:
		if scope != noUpgrades {
			checkWithinSupport(at.field("end"), e.End, end)
		}
		return ExclusionPlan{Name: e.Name, Start: start, End: end, Scope: scope}, true
	}
	return ExclusionPlan{}, false
}

// checkWithinSupport bounds an end date. The exact one depends on GKE's release calendar.
func checkWithinSupport(at key, text string, end time.Time) {
	const (
		why = "GKE refuses to hold upgrades past the end of support of the cluster's minor version, which "
		fix = "choose an earlier date, and move it after each upgrade"
	)
	switch now := time.Now(); {
	case end.After(now.AddDate(0, longestSupportMonths, 0)):
		at.fail(text, why+fmt.Sprintf("is never more than %d months away", longestSupportMonths), fix)
	case end.After(now.AddDate(0, supportMonths, 0)):
		at.warn(text, why+fmt.Sprintf("is seldom more than %d months away", supportMonths), fix)
	}
}

// parseMoment leaves an unset value to the required tag.
func parseMoment(at key, text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC(), true
		}
	}
	if text != "" {
		at.fail(text, "this is not a date", `write year, month and day, such as "2027-06-01", or an RFC 3339 time`)
	}
	return time.Time{}, false
}
