package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/manifests/queues"
)

// Queues says how jobs share the GPU pools.
type Queues struct {
	// Teams divide the GPUs. Unset, there is one team, named default, in the namespace default.
	Teams []Team `json:"teams,omitzero"`
	// Priorities are the classes that a job can name in the label kueue.x-k8s.io/priority-class; one
	// that names none has priority 0. Unset, they are low (-100) and high (100).
	Priorities map[string]int `json:"priorities,omitzero"`
}

// Team is a share of the GPUs, for the jobs in some namespaces.
type Team struct {
	// Name names the team's ClusterQueues.
	Name string `json:"name,omitzero" required:"true"`
	// Namespaces get the team's LocalQueues, and are created if need be. Unset, it is one with the team's name.
	Namespaces []string `json:"namespaces,omitzero"`
	// Share is the team's weight among the teams, from 0 to 1000, and so what it is guaranteed of each
	// kind of hardware. Unset, it is 1.
	Share *int `json:"share,omitzero"`
	// Borrow lets the team's jobs use what others leave idle, until they want it back. Unset, it is true.
	Borrow *bool `json:"borrow,omitzero"`
}

// The names of the LocalQueues. Kueue gives a topology's nodes to a job that does not ask for one
// only in a queue where all flavors have one, so the two kinds are kept apart.
const (
	plainQueue    = "gpu"
	topologyQueue = "gpu-topology"
)

const (
	defaultTeam       = "default"
	maxTeams          = 100
	maxTeamNamespaces = 100
	maxPriorities     = 100
	maxShare          = 1000
)

// QueueName is the LocalQueue through which jobs reach the pool.
func (g GPUPoolPlan) QueueName() string {
	if g.Flavor.Topology != "" {
		return topologyQueue
	}
	return plainQueue
}

// set is Kueue's objects for the pools, less what serving holds of them.
func (q Queues) set(at key, p *Plan) (manifests.Set, error) {
	teams, priorities := q.teams(at.field("teams")), q.priorities(at.field("priorities"))
	if len(p.GPUPools) == 0 {
		if len(q.Teams) > 0 || len(q.Priorities) > 0 {
			at.warn(nil, "teams and priorities have no effect without a GPU pool", "add a pool to "+gpuPoolsKey+", or remove them")
		}
		return manifests.Set{}, nil
	}

	var all []queues.Queue
	var namespaces []string
	for _, name := range []string{plainQueue, topologyQueue} {
		stocks := stocksOf(p, name)
		if len(stocks) == 0 {
			continue
		}
		ofTeams := make([]queues.Queue, len(teams))
		for i, team := range teams {
			ofTeams[i] = queues.Queue{
				ClusterQueue: team.clusterQueue(name), Name: name, Namespaces: team.Namespaces, Open: len(q.Teams) == 0, Borrow: *team.Borrow,
			}
			namespaces = append(namespaces, team.Namespaces...)
		}
		for _, stock := range stocks {
			for i, nominal := range stock.divide(teams) {
				ofTeams[i].Quotas = append(ofTeams[i].Quotas, queues.Quota{Flavor: stock.flavor, Nominal: nominal.list()})
			}
		}
		all = append(all, ofTeams...)
	}

	// The NCCL tests run as the team that is surest to get the nodes.
	tester := slices.MaxFunc(teams, func(a, b Team) int { return cmp.Compare(*a.Share, *b.Share) })
	for i := range p.GPUPools {
		pool := &p.GPUPools[i]
		pool.test.Queue, pool.test.Namespace = pool.QueueName(), tester.Namespaces[0]
	}

	objects, err := queues.Render(all, priorities)
	for _, namespace := range sortedSet(namespaces) {
		if namespace != corev1.NamespaceDefault {
			objects = append(objects, manifests.NewNamespace(namespace))
		}
	}
	return manifests.Set{Objects: objects}, err
}

// checkWithoutKueue reports what depends on a Kueue that is off.
func (w *workloadsPlanner) checkWithoutKueue(at key) {
	if len(w.Kueue.Teams) > 0 || len(w.Kueue.Priorities) > 0 {
		at.field("enabled").warn(false, "teams and priorities have no effect without Kueue", "remove them, or this key")
	}
	for _, pool := range w.plan.GPUPools {
		if pool.Capacity == machines.Queued {
			at.field("enabled").warn(false, "pool "+pool.Name+" gets nodes only through ProvisioningRequests, which Kueue would make",
				"remove this key, or make the requests yourself")
		}
	}
}

// clusterQueue leaves the default team's unmarked, so that adding teams beside it keeps its running jobs.
func (t Team) clusterQueue(queue string) string {
	if t.Name == defaultTeam {
		return queue
	}
	return t.Name + "." + queue
}

// teams are complete, usable and sorted by name. There is always one.
func (q Queues) teams(at key) []Team {
	var teams []Team
	if len(q.Teams) > maxTeams {
		at.fail(nil, fmt.Sprintf("a stack holds at most %d teams, and there are %d", maxTeams, len(q.Teams)), "merge some")
		q.Teams = nil
	}
	owners := map[string]string{}
	for i, team := range q.Teams {
		at := at.index(i)
		checkName(at.field("name"), team.Name, names.MaxPool)
		if slices.ContainsFunc(teams, func(t Team) bool { return t.Name == team.Name }) {
			at.field("name").fail(team.Name, "an earlier team has the same name", "rename one of the two")
		}
		team.Share, team.Borrow = new(between(at.field("share"), team.Share, 0, maxShare, 1)), new(valueOr(team.Borrow, true))
		if *team.Share == 0 && !*team.Borrow {
			at.field("share").fail(0, "a team with no share that may not borrow could run nothing", "raise share, or remove borrow")
		}
		if at.refusedField("name") {
			continue
		}
		if team.Namespaces = team.claimNamespaces(at, owners); len(team.Namespaces) > 0 {
			teams = append(teams, team)
		}
	}
	if !slices.ContainsFunc(teams, func(t Team) bool { return *t.Share > 0 }) {
		if len(teams) > 0 && len(teams) == len(q.Teams) {
			at.fail(nil, "no team has a share, so there is nothing to use or to borrow", "give one a share")
		}
		return []Team{{Name: defaultTeam, Namespaces: []string{corev1.NamespaceDefault}, Share: new(1), Borrow: new(true)}}
	}
	slices.SortFunc(teams, func(a, b Team) int { return cmp.Compare(a.Name, b.Name) })
	return teams
}

func (t Team) claimNamespaces(at key, owners map[string]string) []string {
	written, keyOf := t.Namespaces, at.field("namespaces").index
	if len(written) == 0 {
		written, keyOf = []string{t.Name}, func(int) key { return at.field("name") }
	} else if len(written) > maxTeamNamespaces {
		at.field("namespaces").fail(nil, fmt.Sprintf("a team has at most %d namespaces", maxTeamNamespaces), "split the team")
		return nil
	}
	var claimed []string
	for i, namespace := range written {
		switch owner, taken := owners[namespace]; {
		case !names.Valid(namespace, names.MaxLabel):
			keyOf(i).fail(namespace, "this is not the name of a namespace", "rename it, for example to "+names.Suggest(namespace, names.MaxLabel))
		case taken:
			keyOf(i).fail(namespace, "team "+owner+" has this namespace already", "give each namespace to one team, once")
		default:
			owners[namespace], claimed = t.Name, append(claimed, namespace)
		}
	}
	slices.Sort(claimed)
	return claimed
}

func (q Queues) priorities(at key) map[string]int {
	if len(q.Priorities) > maxPriorities {
		at.fail(nil, fmt.Sprintf("a stack holds at most %d priorities", maxPriorities), "remove some")
		return nil
	}
	if len(q.Priorities) == 0 {
		return map[string]int{"low": -100, "high": 100}
	}
	usable := map[string]int{}
	for _, name := range sortedKeys(q.Priorities) {
		if !names.Valid(name, names.MaxLabel) {
			at.field(name).fail(nil, "this is not a name for a priority class", "rename it, for example to "+names.Suggest(name, names.MaxLabel))
			continue
		}
		usable[name] = between(at.field(name), new(q.Priorities[name]), math.MinInt32, math.MaxInt32, 0)
	}
	return usable
}
