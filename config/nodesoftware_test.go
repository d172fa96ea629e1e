package config_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
)

// workloadObjects are those of one kind, by name.
func workloadObjects(plan *config.Plan, kind string) map[string]manifests.Object {
	objects := map[string]manifests.Object{}
	for _, object := range plan.Workloads.Objects {
		if object.GetKind() == kind {
			objects[object.GetName()] = object
		}
	}
	return objects
}

func nodeChart(t *testing.T, plan *config.Plan, name string) manifests.Chart {
	t.Helper()
	i := slices.IndexFunc(plan.Workloads.Charts, func(chart manifests.Chart) bool { return chart.Name == name })
	require.GreaterOrEqual(t, i, 0, "no chart %s", name)
	return plan.Workloads.Charts[i]
}

func runsOn(pod corev1.PodSpec, group config.NodeGroup) bool {
	selected, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: pod}).Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: group.Labels}})
	_, repelled := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), group.Taints, pod.Tolerations, nil, false)
	return selected && !repelled
}

// softwareByPool lists the DaemonSets and charts that put a pod on each pool's nodes.
func softwareByPool(plan *config.Plan) map[string][]string {
	daemons := map[string]corev1.PodSpec{}
	for name, object := range workloadObjects(plan, "DaemonSet") {
		daemons[name] = object.PodTemplates()[0].Spec
	}
	for _, chart := range plan.Workloads.Charts {
		for _, pods := range chart.Pods {
			if pods.Replicas == 0 {
				daemons[chart.Name] = pods.Spec
			}
		}
	}
	software := map[string][]string{}
	for _, pool := range plan.GPUPools {
		for _, name := range slices.Sorted(maps.Keys(daemons)) {
			if runsOn(daemons[name], pool.Groups[0]) {
				software[pool.Name] = append(software[pool.Name], name)
			}
		}
	}
	return software
}

func TestEachFamilyGetsItsOwnSoftwareAndNoOther(t *testing.T) {
	const tainted = ", nodes: 2, taints: [{key: team, effect: NoExecute}]"
	const dra = "nvidia-dra-driver-gpu"
	assert.Equal(t, map[string][]string{
		"a": {"device-injector", "nccl-tcpx-installer"}, "b": {"device-injector", "nccl-tcpxo-installer"},
	}, softwareByPool(planFrom(t, gpuPools(tcpxPool+tainted, tcpxoPool+tainted, tcpxPool+tainted+", gpuDirect: false",
		"machineType: a3-highgpu-2g, zones: [us-central1-a], capacity: spot, nodes: 1"))))

	assert.Equal(t, map[string][]string{
		"a": {"nccl-rdma-installer"}, "b": {"nccl-rdma-installer"}, "c": {"nccl-rdma-installer-arm64", dra}, "d": {dra},
		"e": {"gpu-operator", "nvidia-driver-installer"},
	}, softwareByPool(planFrom(t, gpuPools(h200Pool+tainted, b200Pool+tainted, gb200Pool+tainted, gb200Pool+tainted+", gpuDirect: false",
		l4Pool+tainted+", driver: gpuOperator", l4Pool+tainted))))

	assert.Equal(t, map[string][]string{"a": {"asapd-lite", dra}}, softwareByPool(planFrom(t, gpuPools(gb300Pool+tainted, l4Pool+tainted))))
}

func TestAddingAPoolLeavesTheInstallerOnOthersAlone(t *testing.T) {
	before := planFrom(t, gpuPools(h200Pool+twoNodes))
	after := planFrom(t, gpuPools(h200Pool+twoNodes, b200Pool+twoNodes))
	assert.Equal(t, workloadObjects(before, "DaemonSet"), workloadObjects(after, "DaemonSet"))
}

func TestEveryNodeImageIsPinned(t *testing.T) {
	images := map[string]bool{}
	for _, keys := range []string{tcpxPool, tcpxoPool, h200Pool, gb200Pool, gb300Pool} {
		plan := planFrom(t, gpuPools(keys+twoNodes))
		for _, object := range append(slices.Collect(maps.Values(workloadObjects(plan, "DaemonSet"))), ncclObjects(t, plan.GPUPools[0])...) {
			for _, pod := range object.PodTemplates() {
				for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
					images[container.Image] = true
					assert.Regexp(t, `(:v\d+\.\d+\.\d+|@sha256:[0-9a-f]{64})$`, container.Image)
				}
			}
		}
	}
	assert.Len(t, images, 12)
}

func TestTheDRADriverHasItsQuotaFirstAndGKEsPaths(t *testing.T) {
	plan := planFrom(t, gpuPools(gb200Pool+", nodes: 54", gb200Pool+", nodes: 4", l4Pool+", nodes: 9"))
	chart, quota := nodeChart(t, plan, "nvidia-dra-driver-gpu"), workloadObjects(plan, "ResourceQuota")["critical-pods"]

	assert.Equal(t, chart.Namespace, quota.GetNamespace())
	assert.Contains(t, chart.After, quota.Ref())
	assert.NotContains(t, chart.After, manifests.ChartRef("kueue"), "it has no Job for Kueue to intercept")
	assert.Equal(t, "117", fieldOf(t, quota, "spec.hard.pods"), "two for each of 58 nodes, and the controller")
	assert.Equal(t, []any{"system-node-critical", "system-cluster-critical"}, fieldOf(t, quota, "spec.scopeSelector.matchExpressions[0].values"))
	assert.Equal(t, "/home/kubernetes/bin/nvidia", chart.Values["nvidiaDriverRoot"])
	assert.Equal(t, map[string]any{"gpus": map[string]any{"enabled": false}}, chart.Values["resources"])
}

func TestTheGPUOperatorTakesOverItsPool(t *testing.T) {
	plan := planFrom(t, gpuPools(l4Pool+", nodes: 2, driver: gpuOperator")+
		"gkegpu:workloads: {nodeSoftware: {gpuOperator: {version: v25.3.4, values: {toolkit: {version: v1.17.8}}}}}")
	chart, quota := nodeChart(t, plan, "gpu-operator"), workloadObjects(plan, "ResourceQuota")["critical-pods"]

	assert.Equal(t, "INSTALLATION_DISABLED", plan.GPUPools[0].Driver)
	assert.Equal(t, "true", plan.GPUPools[0].NodeLabels["gke-no-default-nvidia-gpu-device-plugin"])
	assert.Equal(t, "v25.3.4", chart.Version)
	assert.Contains(t, chart.After, quota.Ref())
	assert.Subset(t, chart.Values["toolkit"], map[string]any{"version": "v1.17.8", "installDir": "/home/kubernetes/bin/nvidia"})
}

func withNodeSoftware(pool, software string) string {
	return gpuPools(pool+twoNodes) + "gkegpu:workloads: {nodeSoftware: {" + software + "}}"
}

const ownAffinity = "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: mine, operator: Exists}]}]}}}"

func TestAnInstallerCanBeOverridden(t *testing.T) {
	plan := planFrom(t, withNodeSoftware(tcpxPool+", labels: {mine: here}",
		"tcpx: {image: mirror.example.com/tcpx, version: v3.1.12, maxUnavailable: 2, affinity: "+ownAffinity+"}, deviceInjector: {enabled: false}"))
	daemons := workloadObjects(plan, "DaemonSet")
	require.Len(t, daemons, 1)
	installer := daemons["nccl-tcpx-installer"]
	pod, job := installer.PodTemplates()[0].Spec, ncclPod(t, plan.GPUPools[0]).Spec

	assert.Equal(t, "mirror.example.com/tcpx:v3.1.12", pod.InitContainers[0].Image)
	assert.EqualValues(t, 2, fieldOf(t, installer, "spec.updateStrategy.rollingUpdate.maxUnavailable"))
	assert.True(t, runsOn(pod, config.NodeGroup{Labels: map[string]string{"mine": ""}}))
	assert.Equal(t, pod.InitContainers[0].Image, job.Containers[0].Image)
	assert.Contains(t, job.InitContainers[0].Image, "tcpgpudmarxd-dev:v2.0.15", "the sidecar follows the plugin")
}

func TestWrongOverridesAreReported(t *testing.T) {
	const at = "gkegpu:workloads.nodeSoftware."
	for _, c := range []struct{ software, key, words string }{
		{"tcpx: {version: latest}", "tcpx.version", "does not pin"},
		{"tcpx: {image: 'mirror.example.com/tcpx:v1'}", "tcpx.image", "its tag in version"},
		{"tcpx: {sidecarImage: mirror.example.com/sidecar}", "tcpx.sidecarImage", "fixed tag"},
		{"tcpx: {maxUnavailable: 0%}", "tcpx.maxUnavailable", "above zero"},
		{"tcpx: {affinity: {nodeAfinity: {}}}", "tcpx.affinity", "nodeAfinity"},
		{"tcpx: {affinity: {nodeAffinity: {}}}", "tcpx.affinity", "every node"},
		{"tcpx: {enabled: false, version: v1}", "tcpx.version", "no effect"},
		{"draDriver: {version: 25.3.0}", "draDriver.version", "25.8.0 or later"},
	} {
		assertRefused(t, withNodeSoftware(tcpxPool, c.software), at+c.key, c.words)
	}
	assertWarnedAt(t, withNodeSoftware(tcpxPool, "tcpx: {version: v9.9.9}"), at+"tcpx.version", "sidecarImage")
	assertWarnedAt(t, withNodeSoftware(tcpxPool, "gib: {version: v1.1.1}"), at+"gib", "no pool needs this")
	assertRefused(t, withNodeSoftware(l4Pool, "gpuOperator: {enabled: true}"), at+"gpuOperator", "driver: gpuOperator")
}
