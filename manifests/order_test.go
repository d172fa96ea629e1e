package manifests_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/gkegpu/gkegpu/manifests"
)

// operator is a CRD, its controller and webhook, an object of its kind, and a pod that uses that object's product.
const operator = `
- {apiVersion: v1, kind: Namespace, metadata: {name: ops}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: account, namespace: ops}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: ops}}
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: ops}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: role}
  rules: [{apiGroups: [example.com], resources: [widgets], verbs: [update]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: binding}
  roleRef: {kind: ClusterRole, name: role}
  subjects: [{kind: ServiceAccount, name: account, namespace: ops}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: controller, namespace: ops}
  spec:
    template:
      metadata: {labels: {app: controller}}
      spec:
        serviceAccountName: account
        containers: [{name: main, envFrom: [{configMapRef: {name: settings}}]}]
- {apiVersion: v1, kind: Service, metadata: {name: service, namespace: ops}, spec: {selector: {app: controller}}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata: {name: webhook}
  webhooks:
    - clientConfig: {service: {name: service, namespace: ops}}
      rules: [{apiGroups: [example.com, ""], resources: [widgets, configmaps, services]}]
- {apiVersion: example.com/v1, kind: Widget, metadata: {name: widget, namespace: default}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: guarded, namespace: default}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: bystander, namespace: default}
  spec: {template: {spec: {containers: [{name: main, envFrom: [{secretRef: {name: made-from-widget}}]}]}}}
`

// ordered is steps by the last part of their names.
type ordered map[string]manifests.Step

func shortName(ref manifests.Ref) string {
	return string(ref[strings.LastIndexAny(string(ref), ":/")+1:])
}

func order(t *testing.T, set manifests.Set) ordered {
	t.Helper()
	steps, err := manifests.Order(set, manifests.Set{})
	require.NoError(t, err)
	byName := ordered{}
	for _, step := range steps {
		for _, ref := range step.After {
			require.True(t, ref == manifests.SystemPool || byName[shortName(ref)].Ref == ref, "%s is listed before %s", step.Ref, ref)
		}
		byName[shortName(step.Ref)] = step
	}
	return byName
}

func (o ordered) waits(name, other string) bool {
	return slices.ContainsFunc(o[name].After, func(ref manifests.Ref) bool { return shortName(ref) == other || o.waits(shortName(ref), other) })
}

// assertChain requires each name to wait for the one before it.
func (o ordered) assertChain(t *testing.T, names ...string) {
	t.Helper()
	for i, name := range names[1:] {
		assert.True(t, o.waits(name, names[i]), "%s does not wait for %s", name, names[i])
	}
}

func usersSet(t *testing.T, source, text string) manifests.Set {
	t.Helper()
	objects := decode(t, text)
	for i := range objects {
		objects[i].Source = source
	}
	return manifests.Set{Objects: objects}
}

func TestAnOperatorAndItsObjectsAreOrderedWhateverTheirOrder(t *testing.T) {
	set := usersSet(t, "all", operator)
	want := order(t, set)
	want.assertChain(t, "ops", "account", "binding", "controller", "widget")
	want.assertChain(t, "role", "binding")
	want.assertChain(t, "widgets.example.com", "controller", "guarded")
	want.assertChain(t, "settings", "webhook", "widget")
	want.assertChain(t, "service", "webhook", "guarded")
	want.assertChain(t, "quota", "controller")
	assert.False(t, want.waits("webhook", "controller") || want.waits("controller", "webhook"),
		"a controller that writes its own certificate into the webhook is ready only once that exists")
	assert.Empty(t, want["bystander"].After)
	assert.True(t, want["widget"].Guarded && want["guarded"].Guarded)
	assert.False(t, want["bystander"].Guarded)

	for seed := range uint64(20) {
		shuffled := slices.Clone(set.Objects)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		assert.Equal(t, want, order(t, manifests.Set{Objects: shuffled}))
	}
}

func TestAWebhookOnPodsComesAfterItsOwnServer(t *testing.T) {
	onPods := strings.Replace(operator, "[widgets, configmaps, services]}]", "[pods]}]", 1)
	order(t, usersSet(t, "all", onPods)).assertChain(t, "controller", "webhook", "bystander")

	sparing := strings.Replace(onPods, "[pods]}]", "[pods]}]\n      namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}", 1)
	steps := order(t, usersSet(t, "all", sparing))
	assert.False(t, steps.waits("webhook", "controller"))
	steps.assertChain(t, "controller", "bystander")
}

func TestWithoutRolesTheOperatorIsTheWorkloadBesideTheCRD(t *testing.T) {
	set := usersSet(t, "all", operator)
	set.Objects = slices.DeleteFunc(set.Objects, func(o manifests.Object) bool { return o.GetName() == "role" || o.GetName() == "webhook" })
	steps := order(t, set)
	steps.assertChain(t, "controller", "widget")
	assert.False(t, steps.waits("widget", "bystander"), "it may need what the widget makes")
}

func TestQueuesComeBetweenKueueAndJobs(t *testing.T) {
	set := usersSet(t, "all", `
- {apiVersion: batch/v1, kind: Job, metadata: {name: queued, namespace: a, labels: {kueue.x-k8s.io/queue-name: local}}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: plain, namespace: a}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: free, namespace: a}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: local, namespace: a}, spec: {clusterQueue: cluster}}
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata: {name: cluster}
  spec: {resourceGroups: [{flavors: [{name: flavor}]}], admissionChecksStrategy: {admissionChecks: [{name: check}]}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: check}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: flavor}, spec: {topologyName: topology}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: topology}}`)
	set.Charts = []manifests.Chart{{Name: "kueue", Groups: []string{manifests.KueueGroup}, Guards: []schema.GroupKind{manifests.JobKind}}}
	steps := order(t, set)
	steps.assertChain(t, string(manifests.SystemPool), "kueue", "topology", "flavor", "cluster", "local", "queued")
	steps.assertChain(t, "check", "cluster")
	steps.assertChain(t, "kueue", "plain")
	assert.True(t, steps["plain"].Guarded)
	assert.Empty(t, steps["free"].After)
}

func TestAUsersChartComesAfterItsSettingsAndBeforePodsAndUnknownKinds(t *testing.T) {
	set := usersSet(t, "all", `
- {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: db}}
- {apiVersion: db.example.com/v1, kind: Database, metadata: {name: custom, namespace: db}}
- {apiVersion: v1, kind: Pod, metadata: {name: pod, namespace: db}, spec: {containers: [{name: main}]}}`)
	set.Charts = []manifests.Chart{{Name: "chart", Namespace: "db", Users: true}}
	steps := order(t, set)
	steps.assertChain(t, "login", "chart", "custom")
	steps.assertChain(t, "chart", "pod")

	set.Charts[0].After = []manifests.Ref{manifests.SourceRef("all")}
	order(t, set).assertChain(t, "pod", "all", "chart")
}

func manyConfigMaps(t *testing.T, source string, count int, after ...manifests.Ref) manifests.Set {
	t.Helper()
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "- {apiVersion: v1, kind: ConfigMap, metadata: {name: %s%d, namespace: default}}\n", source, i)
	}
	set := usersSet(t, source, text.String())
	for i := range set.Objects {
		set.Objects[i].After = after
	}
	return set
}

func TestDependsOnCostsOneEdgeForEachObject(t *testing.T) {
	set := manyConfigMaps(t, "a", 100)
	set.Add(manyConfigMaps(t, "b", 100, manifests.SourceRef("a")))
	steps, edges := order(t, set), 0
	steps.assertChain(t, "a99", "b0")
	for _, step := range steps {
		edges += len(step.After)
	}
	assert.Equal(t, 200, edges)
}

func TestALoopOfDependsOnIsNamed(t *testing.T) {
	set := manyConfigMaps(t, "a", 1, manifests.SourceRef("b"))
	set.Add(manyConfigMaps(t, "b", 1, manifests.SourceRef("a")))
	_, err := manifests.Order(set, manifests.Set{})
	assert.EqualError(t, err, "these wait for each other: ConfigMap:default/a0, ConfigMap:default/b0, source:a, source:b")
}

func TestABundleLeavesOutClaimsAndWhatItsObjectsNeedRunning(t *testing.T) {
	set := usersSet(t, "all", operator+"- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default}}")
	for i := range set.Objects {
		set.Objects[i].Bundle = "big"
	}
	steps := order(t, set)
	var members []string
	for _, object := range steps["big"].Bundle {
		members = append(members, object.GetName())
	}
	assert.ElementsMatch(t, []string{"widget", "guarded", "bystander"}, members)
	steps.assertChain(t, "settings", "controller", "big")
	assert.True(t, steps["big"].Guarded)
}

func TestScopeIsSettledWithoutACluster(t *testing.T) {
	objects := decode(t, `
- {apiVersion: example.com/v1, kind: Region, metadata: {name: a, namespace: ignored}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: a}}
- {apiVersion: v1, kind: Secret, metadata: {name: a}}
- {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: own}}
- {apiVersion: example.com/v1, kind: Unknown, metadata: {name: a}}
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: r}, spec: {group: example.com, scope: Cluster, names: {kind: Region}}}`)
	var namespaces []string
	for i := range objects {
		manifests.ScopesOf(objects).Settle(&objects[i], "fallback")
		namespaces = append(namespaces, objects[i].GetNamespace())
	}
	assert.Equal(t, []string{"", "", "fallback", "own", "fallback", ""}, namespaces)
}
