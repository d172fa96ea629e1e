package config_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/gkegpu/gkegpu/config"
)

// quotasOf gives one resource's nominal quota, by ClusterQueue and flavor.
func quotasOf(t *testing.T, plan *config.Plan, name string) map[string]int64 {
	t.Helper()
	quotas := map[string]int64{}
	for queueName, queue := range workloadObjects(plan, "ClusterQueue") {
		nominal := fieldsOf(t, queue, `spec.resourceGroups[0].flavors[*].resources[?(@.name=="`+name+`")].nominalQuota`)
		for i, flavor := range fieldsOf(t, queue, "spec.resourceGroups[0].flavors[*].name") {
			quantity := resource.MustParse(fmt.Sprint(nominal[i]))
			quotas[fmt.Sprint(queueName, " ", flavor)] = quantity.Value()
			if name == "cpu" {
				quotas[fmt.Sprint(queueName, " ", flavor)] = quantity.MilliValue()
			}
		}
	}
	return quotas
}

func withTeams(pool, teams string) string {
	return gpuPools(pool) + "gkegpu:workloads: {kueue: {teams: [" + teams + "]}}"
}

func TestQuotaFollowsRacksAndMaximaWithAFlavorForEachKind(t *testing.T) {
	plan := planFrom(t, gpuPools(gb200Pool+", nodes: 40", l4Pool+", maxNodes: 5", l4Pool+", nodes: 2",
		l4Pool+", maxNodes: 3, capacity: spot", l4Pool+", nodes: 1, sharing: timeSharing, sharedClients: 4"))
	assert.Equal(t, map[string]int64{
		"gpu-topology a4x-highgpu-4g-reservation-rdma-b-topology": 160,
		"gpu g2-standard-24-ondemand":                             14,
		"gpu g2-standard-24-ondemand-timesharing4":                8,
		"gpu g2-standard-24-spot":                                 6,
	}, quotasOf(t, plan, "nvidia.com/gpu"))

	flavors := workloadObjects(plan, "ResourceFlavor")
	for _, pool := range plan.GPUPools {
		for name, flavor := range flavors {
			selected := true
			for label, value := range fieldOf(t, flavor, "spec.nodeLabels").(map[string]any) {
				selected = selected && pool.Groups[0].Labels[label] == value
			}
			assert.Equal(t, name == pool.Flavor.Name, selected, "flavor %s and pool %s", name, pool.Name)
		}
	}
}

func TestQueuesCoverWhatANormalJobRequests(t *testing.T) {
	plan := planFrom(t, gpuPools(tcpxPool+twoNodes))
	const flavor = "gpu a3-highgpu-8g-ondemand-tcpx-a"
	assert.EqualValues(t, 2*(208_000-590), quotasOf(t, plan, "cpu")[flavor])
	assert.EqualValues(t, 2*(1872<<10-45098-100)<<20, quotasOf(t, plan, "memory")[flavor])
	assert.EqualValues(t, 2*5300<<30, quotasOf(t, plan, "ephemeral-storage")[flavor])
	assert.ElementsMatch(t, []any{"cpu", "memory", "ephemeral-storage", "nvidia.com/gpu"},
		fieldOf(t, workloadObjects(plan, "ClusterQueue")["gpu"], "spec.resourceGroups[0].coveredResources"))
}

func TestGPUsHeldByServingAreNotPromisedToKueue(t *testing.T) {
	serving := func(replicas int) *config.Plan {
		return planFrom(t, gpuPools("machineType: a3-highgpu-2g, zones: [us-central1-a], capacity: spot, nodes: 1")+
			fmt.Sprintf("gkegpu:inference: {models: [{name: chat, model: Qwen/Qwen3-8B, pool: a, gpus: 1, replicas: %d}]}", replicas))
	}
	const flavor = "gpu a3-highgpu-2g-spot"
	assert.Equal(t, map[string]int64{flavor: 1}, quotasOf(t, serving(1), "nvidia.com/gpu"))
	assert.Equal(t, map[string]int64{flavor: 0}, quotasOf(t, serving(2), "nvidia.com/gpu"))
	assert.Less(t, quotasOf(t, serving(2), "memory")[flavor], quotasOf(t, serving(1), "memory")[flavor])
}

func TestTopologyIsOnlyWhereLabelledNodesExist(t *testing.T) {
	for keys, want := range map[string]string{
		gb200Pool + ", nodes: 18":                             "gke-racks",
		tcpxPool + ", nodes: 2, reservation: r":               "gke-hosts",
		tcpxPool + ", maxNodes: 2, capacity: queued":          "gke-hosts",
		l4Pool + ", nodes: 2, compactPlacement: true":         "gke-hosts",
		l4Pool + ", nodes: 2, reservation: r, topology: true": "gke-hosts",

		gb200Pool + ", maxNodes: 18":                             "",
		tcpxPool + ", nodes: 2":                                  "",
		tcpxPool + ", nodes: 2, reservation: r, topology: false": "",
		tcpxPool + ", maxNodes: 2, reservation: r":               "",
		tcpxPool + ", maxNodes: 2, capacity: flexStart":          "",
		l4Pool + ", maxNodes: 2, compactPlacement: true":         "",
		l4Pool + ", nodes: 2, reservation: r":                    "",
	} {
		plan := planFrom(t, gpuPools(keys))
		flavor := workloadObjects(plan, "ResourceFlavor")[plan.GPUPools[0].Flavor.Name]
		if want == "" {
			assert.NotContains(t, flavor.Object["spec"], "topologyName", keys)
			assert.Empty(t, workloadObjects(plan, "Topology"), keys)
			assert.Contains(t, workloadObjects(plan, "LocalQueue"), "gpu", keys)
			continue
		}
		assert.Equal(t, want, fieldOf(t, flavor, "spec.topologyName"), keys)
		assert.Contains(t, workloadObjects(plan, "Topology"), want, keys)
		assert.Contains(t, workloadObjects(plan, "LocalQueue"), "gpu-topology", keys)
	}
}

func TestOnlyQueuedFlavorsWaitForProvisioning(t *testing.T) {
	plan := planFrom(t, gpuPools(l4Pool+", maxNodes: 2, capacity: queued", l4Pool+twoNodes))
	check := fieldOf(t, workloadObjects(plan, "ClusterQueue")["gpu"], "spec.admissionChecksStrategy.admissionChecks[0]")
	assert.Equal(t, map[string]any{"name": "queued-provisioning", "onFlavors": []any{"g2-standard-24-queued"}}, check)
	assert.Contains(t, workloadObjects(plan, "AdmissionCheck"), "queued-provisioning")
	assert.Empty(t, workloadObjects(planFrom(t, gpuPools(l4Pool+twoNodes)), "AdmissionCheck"))
}

func TestKueueToleratesTheHardwaresTaintsButNotThePools(t *testing.T) {
	flavorWith := func(value string) map[string]any {
		plan := planFrom(t, gpuPools(gb200Pool+", nodes: 2, taints: [{key: nvidia.com/gpu, value: present}, {key: team, value: "+value+"}]"))
		flavor := workloadObjects(plan, "ResourceFlavor")[plan.GPUPools[0].Flavor.Name]
		assert.Equal(t, []any{"nvidia.com/gpu", "kubernetes.io/arch"}, fieldsOf(t, flavor, "spec.tolerations[*].key"))
		assert.Equal(t, value, fieldOf(t, flavor, "spec.nodeTaints[*].value"))
		return fieldOf(t, flavor, "spec.nodeLabels").(map[string]any)
	}
	assert.Equal(t, flavorWith("red"), flavorWith("blue"), "Kueue lets only the taints change")
}

func TestTeamsGetWholeNodesByShare(t *testing.T) {
	plan := planFrom(t, withTeams(tcpxPool+", nodes: 5", "{name: research, share: 2, namespaces: [lab, default]}, {name: product, borrow: false}, {name: guests, share: 0}"))
	const flavor = ".gpu a3-highgpu-8g-ondemand-tcpx-a"
	assert.Equal(t, map[string]int64{"research" + flavor: 24, "product" + flavor: 16, "guests" + flavor: 0}, quotasOf(t, plan, "nvidia.com/gpu"))
	assert.EqualValues(t, 3*(208_000-590), quotasOf(t, plan, "cpu")["research"+flavor])

	queues := workloadObjects(plan, "ClusterQueue")
	assert.Equal(t, []any{"default", "lab"}, fieldOf(t, queues["research.gpu"], "spec.namespaceSelector.matchExpressions[0].values"))
	assert.Equal(t, fieldOf(t, queues["research.gpu"], "spec.cohortName"), fieldOf(t, queues["guests.gpu"], "spec.cohortName"))
	assert.Contains(t, fmt.Sprint(queues["product.gpu"].Object), "borrowingLimit:0")
	assert.NotContains(t, fmt.Sprint(queues["research.gpu"].Object), "borrowingLimit")
	assert.Equal(t, []string{"guests", "lab", "product"}, slices.Sorted(maps.Keys(workloadObjects(plan, "Namespace"))))
	assert.True(t, workloadObjects(plan, "Namespace")["lab"].Keep)
}

func TestSharesAlwaysAddUpToThePool(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 7))
	for range 50 {
		pool, teams := fmt.Sprintf("%s, nodes: %d", tcpxPool, random.IntN(40)), []string{"{name: first}"}
		for i := range random.IntN(6) {
			teams = append(teams, fmt.Sprintf("{name: team%d, share: %d}", i, random.IntN(10)))
		}
		shared, whole := planFrom(t, withTeams(pool, strings.Join(teams, ", "))), planFrom(t, gpuPools(pool))
		for _, name := range []string{"nvidia.com/gpu", "cpu", "memory"} {
			var sum int64
			for _, part := range quotasOf(t, shared, name) {
				sum += part
			}
			require.Equal(t, []int64{sum}, slices.Collect(maps.Values(quotasOf(t, whole, name))), "%s of %s among %s", name, pool, teams)
		}
	}
}

func TestPriorities(t *testing.T) {
	classes := workloadObjects(planFrom(t, gpuPools(l4Pool+twoNodes)), "WorkloadPriorityClass")
	assert.EqualValues(t, []any{int64(-100), int64(100)}, []any{classes["low"].Object["value"], classes["high"].Object["value"]})
	classes = workloadObjects(planFrom(t, gpuPools(l4Pool+twoNodes)+"gkegpu:workloads: {kueue: {priorities: {urgent: 7}}}"), "WorkloadPriorityClass")
	assert.Equal(t, []string{"urgent"}, slices.Collect(maps.Keys(classes)))
}

func TestWrongTeamsAreRefused(t *testing.T) {
	for _, c := range []struct{ teams, key, words string }{
		{"{name: Research}", "[0].name", "lower-case"},
		{"{name: a}, {name: a}", "[1].name", "same name"},
		{"{name: a}, {name: b, namespaces: [a]}", "[1].namespaces[0]", "team a has this namespace"},
		{"{name: a, namespaces: [a_b]}", "[0].namespaces[0]", "a-b"},
		{"{name: a, share: -1}", "[0].share", "between 0 and 1000"},
		{"{name: a}, {name: b, share: 0, borrow: false}", "[1].share", "could run nothing"},
		{"{name: a, share: 0}", "", "no team has a share"},
	} {
		assertRefused(t, withTeams(l4Pool+twoNodes, c.teams), "gkegpu:workloads.kueue.teams"+c.key, c.words)
	}
	assertRefused(t, gpuPools(l4Pool+twoNodes)+"gkegpu:workloads: {kueue: {priorities: {top: 3000000000}}}", "gkegpu:workloads.kueue.priorities.top")
}
