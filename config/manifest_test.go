package config_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
)

const (
	firstSource = "gkegpu:workloads.manifests[0]"
	aConfigMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
)

// inline is settings with one source for each text.
func inline(texts ...string) string {
	sources := make([]string, len(texts))
	for i, text := range texts {
		sources[i] = "{content: " + strconv.Quote(text) + "}"
	}
	return "gkegpu:workloads: {manifests: [" + strings.Join(sources, ", ") + "]}"
}

func podWith(metadata, spec string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: p, " + metadata + "}, spec: {containers: [{name: main}], " + spec + "}}"
}

func objectIn(t *testing.T, set manifests.Set, ref manifests.Ref) manifests.Object {
	t.Helper()
	i := slices.IndexFunc(set.Objects, func(o manifests.Object) bool { return o.Ref() == ref })
	require.GreaterOrEqual(t, i, 0, "there is no %s", ref)
	return set.Objects[i]
}

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestASourcesSettingsReachItsObjects(t *testing.T) {
	plan := planFrom(t, `
gkegpu:workloads:
  manifests:
    - {name: first, content: "`+aConfigMap+`", namespace: team, wait: false, bundle: true}
    - {content: "{apiVersion: v1, kind: ConfigMap, metadata: {name: b-{{ .n }}}}", vars: {n: 1}, dependsOn: [first, kueue], keep: true}
    - {content: "{apiVersion: v1, kind: ConfigMap, metadata: {name: 'c-${n}'}}", vars: {n: 2}}
    - {content: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}"}
    - {source: ./absent, enabled: false}`).Workloads.Set
	a, b := objectIn(t, plan, "ConfigMap:team/a"), objectIn(t, plan, "ConfigMap:default/b-1")
	assert.True(t, a.NoWait && !a.Keep && a.Bundle == "first")
	assert.True(t, objectIn(t, plan, "Namespace:team").Keep)
	assert.True(t, b.Keep)
	assert.Equal(t, []manifests.Ref{manifests.SourceRef("first"), manifests.ChartRef("kueue")}, b.After)
	assert.False(t, objectIn(t, plan, "ConfigMap:default/c-2").Patch)
	assert.True(t, objectIn(t, plan, "ServiceAccount:default/default").Patch)
}

func TestABrokenManifestIsReportedAtItsFileDocumentAndLine(t *testing.T) {
	path := saved(t, "broken.yaml", aConfigMap+"\n---\nkind: A\nkind: B\n")
	problems := problemsOf(t, stackFrom(t, "gkegpu:workloads: {manifests: [{source: "+filepath.Dir(path)+"}]}"))
	assert.Equal(t, config.Problems{{
		File: path, Line: 4, Key: firstSource + ".source", Why: `document 2: the key "kind" is there twice`, Fix: "remove one, or put --- between two objects",
	}}, problems)
}

func TestMistakesInASourcesSettings(t *testing.T) {
	content := `content: "` + aConfigMap + `"`
	for _, c := range [][3]string{
		{"{name: a}", "", "exactly one of source and content"},
		{"{source: a.yaml, " + content + "}", "", "exactly one of source and content"},
		{"{source: ./absent}", ".source", "no such file"},
		{"{namespace: Team, " + content + "}", ".namespace", "not the name of a namespace"},
		{"{dependsOn: [kueu], " + content + "}", ".dependsOn[0]", `did you mean "kueue"?`},
		{"{name: a, dependsOn: [a], " + content + "}", ".dependsOn[0]", "itself"},
		{"{name: kueue, " + content + "}", ".name", "same name"},
		{"{bundle: true, patch: true, " + content + "}", ".bundle", "neither patch nor keep"},
		{"{sha256: abc, " + content + "}", ".sha256", "only to a source that is a URL"},
		{"{source: 'https://example.com/a.yaml', sha256: abc}", ".sha256", "64 hexadecimal digits"},
		{"{source: 'https://example.com/a.yaml', timeout: soon}", ".timeout", "not a duration"},
		{"{existing: [login], " + content + "}", ".existing[0]", "a kind and a name"},
		{"{source: " + t.TempDir() + ", template: go}", ".template", "a file's name says"},
		{"{content: 'a: {{ .b }}', vars: {c: 1}}", ".content", `line 1, the variable "b" is not defined`},
	} {
		t.Run(c[0], func(t *testing.T) {
			assertRefused(t, "gkegpu:workloads: {manifests: ["+c[0]+"]}", firstSource+c[1], c[2])
		})
	}
}

func TestMistakesInTheUsersObjects(t *testing.T) {
	const queue = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: "
	for text, words := range map[string][]string{
		"{apiVersion: v1, kind: ConfigMpa, metadata: {name: a}}":                                            {`did you mean "ConfigMap"?`},
		"{apiVersion: app/v1, kind: Deployment, metadata: {name: a}}":                                       {`no API group "app"`},
		"{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}":                                   {"use batch/v1"},
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replica: 2}}":                  {`unknown field "spec.replica"`},
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: two}}":               {"spec.replicas"},
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: My_Map}}":                                       {"refuses this name"},
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {team: a b}}}":                       {`refuses the label "team"`},
		podWith("namespace: absent", ""):                                                                    {"needs Namespace absent"},
		podWith("", "serviceAccountName: absent"):                                                           {"needs ServiceAccount default/absent", "existing"},
		podWith("", "priorityClassName: absent"):                                                            {"needs PriorityClass absent"},
		podWith("", "volumes: [{name: v, secret: {secretName: absent}}]"):                                   {"needs Secret default/absent"},
		podWith("", "volumes: [{name: v, persistentVolumeClaim: {claimName: absent}}]"):                     {"needs PersistentVolumeClaim default/absent"},
		podWith("labels: {kueue.x-k8s.io/queue-name: absent}", ""):                                          {"needs LocalQueue default/absent"},
		queue + "ResourceFlavor, metadata: {name: a}, spec: {topologyName: absent}}":                        {"needs Topology absent"},
		queue + "ClusterQueue, metadata: {name: a}, spec: {resourceGroups: [{flavors: [{name: absent}]}]}}": {"needs ResourceFlavor absent"},
		queue + "ClusterQueue, metadata: {name: research}}\n---\n" + queue + "LocalQueue, metadata: {name: a}, spec: {clusterQueue: reserch}}": {
			"line 3, document 2: LocalQueue default/a", `did you mean "research"?`,
		},
		aConfigMap + "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}, data: {b: c}}": {"also defined, differently"},
	} {
		t.Run(words[0], func(t *testing.T) { assertRefused(t, inline(text), firstSource+".content", words...) })
	}
}

func TestReferencesThatAreNoMistake(t *testing.T) {
	needsLogin := strconv.Quote(podWith("", "volumes: [{name: v, secret: {secretName: login}}]"))
	for name, settings := range map[string]string{
		"optional":          inline(podWith("", "volumes: [{name: v, secret: {secretName: login, optional: true}}]")),
		"built in":          inline(podWith("namespace: kube-system", "priorityClassName: system-node-critical, serviceAccountName: any")),
		"in another source": inline(podWith("", "volumes: [{name: v, configMap: {name: a}}]"), aConfigMap, aConfigMap),
		"listed":            "gkegpu:workloads: {manifests: [{existing: [Secret/login], content: " + needsLogin + "}]}",
		"from a chart":      "gkegpu:workloads: {manifests: [{content: " + needsLogin + "}], charts: [{name: a, chart: 'oci://example.com/a', version: 1.0.0}]}",
		"from a certificate": "gkegpu:workloads: {certManager: {enabled: true}, manifests: [{content: " + needsLogin + "}, {content: " +
			`"{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: a}, spec: {secretName: login, issuerRef: {kind: ClusterIssuer, name: self-signed}}}"}]}`,
	} {
		t.Run(name, func(t *testing.T) { assert.Empty(t, planFrom(t, settings).Warnings) })
	}
}

func TestAKindThatNothingDefinesIsDoubted(t *testing.T) {
	warnings := planFrom(t, inline("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}")).Warnings
	assert.ErrorContains(t, warnings, "Widget default/a: nothing in the stack defines this kind")
}

func TestALoopOfSourcesIsRefused(t *testing.T) {
	assertRefused(t, `
gkegpu:workloads:
  manifests: [{name: a, dependsOn: [b], content: "`+aConfigMap+`"}]
  charts: [{name: b, dependsOn: [a], chart: "oci://example.com/b", version: 1.0.0}]`, "gkegpu:workloads", "wait for each other", "chart:b", "source:a")
}

func TestABundleThatHelmCouldNotRecordIsRefused(t *testing.T) {
	var text strings.Builder
	for i := range 12000 {
		fmt.Fprintf(&text, "%x", sha256.Sum256([]byte(strconv.Itoa(i))))
	}
	path := saved(t, "big.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {text: x"+text.String()+"}}")
	assertRefused(t, "gkegpu:workloads: {manifests: [{bundle: true, source: "+path+"}]}", firstSource+".bundle", "360 KiB")
}

const twoL4s = "\ngkegpu:gpuPools: [{name: gpu, machineType: g2-standard-24, zones: [us-central1-a], nodes: 1, capacity: onDemand}]\n"

func TestAPatchChangesOneOfOurObjects(t *testing.T) {
	const queue = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: gpu}, spec: {queueingStrategy: StrictFIFO}}"
	assertRefused(t, inline(queue)+twoL4s, firstSource+".content", "the stack creates this object itself")

	plan := planFrom(t, `gkegpu:workloads: {manifests: [{patch: true, content: "`+queue+`"}]}`+twoL4s)
	patched := objectIn(t, plan.Workloads.Set, "ClusterQueue.kueue.x-k8s.io:gpu")
	assert.False(t, patched.Patch)
	assert.Subset(t, patched.Object["spec"], map[string]any{"queueingStrategy": "StrictFIFO"})
	assert.Contains(t, patched.Object["spec"], "resourceGroups")
}

func TestAPodWaitsForTheNodesThatItNeeds(t *testing.T) {
	const onGPU = "{apiVersion: v1, kind: Pod, metadata: {name: g}, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}}"
	plan := planFrom(t, inline(onGPU, podWith("", ""))+twoL4s).Workloads.Set
	assert.Equal(t, []manifests.Ref{manifests.SystemPool, manifests.PoolRef("gpu")}, objectIn(t, plan, "Pod:default/g").After)
	assert.Equal(t, []manifests.Ref{manifests.SystemPool}, objectIn(t, plan, "Pod:default/p").After)
}

func TestTheFirewallAdmitsTheAPIServerToEveryWebhook(t *testing.T) {
	plan := planFrom(t, inline(`
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: {name: hooks}
  webhooks: [{clientConfig: {service: {name: hooks, namespace: default}}}, {clientConfig: {service: {name: hooks, namespace: default, port: 444}}}]
- apiVersion: v1
  kind: Service
  metadata: {name: hooks}
  spec: {selector: {app: hooks}, ports: [{port: 443, targetPort: https}, {port: 444, targetPort: 7444}, {port: 80, targetPort: 7080}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: hooks, labels: {app: hooks}}
  spec: {containers: [{name: main, ports: [{name: https, containerPort: 7443}]}]}`))
	rules := fmt.Sprint(plan.Network.FirewallRules())
	for _, port := range []string{"7443", "7444", "8082"} {
		assert.Contains(t, rules, port)
	}
	assert.NotContains(t, rules, "7080")
}

func TestAnObjectBesideTheModelsComesWithTheirNamespace(t *testing.T) {
	plan := planFrom(t, inline("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: inference}}")+twoL4s+
		"gkegpu:inference: {models: [{name: chat, model: Qwen/Qwen3-8B, pool: gpu, gpus: 2}]}")
	objectIn(t, plan.Inference.Set, "ConfigMap:inference/a")
	assert.False(t, slices.ContainsFunc(plan.Workloads.Objects, func(o manifests.Object) bool { return o.GetNamespace() == "inference" }))
}

func TestAURLIsReadOnlyForADeployment(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, aConfigMap)
	}))
	defer server.Close()
	stack := stackFrom(t, fmt.Sprintf("gkegpu:workloads: {manifests: [{source: '%s/a', sha256: '%x'}]}", server.URL, sha256.Sum256([]byte(aConfigMap))))

	checked, err := stack.Resolve()
	require.NoError(t, err)
	assert.Zero(t, requests.Load())
	assert.ErrorContains(t, checked.Warnings, "not checked here")
	assert.ErrorContains(t, checked.Workloads.Resolved(), "FetchAndResolve")

	plan, err := stack.FetchAndResolve(t.Context())
	require.NoError(t, err)
	require.NoError(t, plan.Workloads.Resolved())
	objectIn(t, plan.Workloads.Set, "ConfigMap:default/a")

	stack.Workloads.Manifests[0].SHA256 = strings.Repeat("a", 64)
	_, err = stack.FetchAndResolve(t.Context())
	assert.ErrorContains(t, err, "its SHA-256 is")
}

func TestAUsersChart(t *testing.T) {
	values := saved(t, "values.yaml", "image: {tag: old, registry: mirror}\nreplicas: 1")
	chart := chartIn(t, planFrom(t, `
gkegpu:workloads:
  charts: [{name: db, chart: postgres, repo: "https://charts.example.com", version: 1.2.3, valuesFiles: [`+values+`], values: {image: {tag: new}}}]`), "db")
	assert.Equal(t, map[string]any{"image": map[string]any{"tag": "new", "registry": "mirror"}, "replicas": int64(1)}, chart.Values)
	assert.True(t, chart.Atomic)
	assert.Contains(t, chart.After, manifests.ChartRef("kueue"), "its hooks may be Jobs")

	const remote = "chart: 'oci://example.com/a', version: 1.0.0"
	for _, c := range [][3]string{
		{"chart: 'oci://example.com/a'", ".version", "any run could upgrade"},
		{"chart: bitnami/redis", ".chart", "no chart at this path"},
		{"chart: bitnami/redis, repo: 'https://example.com', version: 1.0.0", ".chart", "write redis"},
		{"chart: a, repo: 'oci://example.com', version: 1.0.0", ".repo", "whole oci:// address"},
		{remote + ", wait: false, atomic: true", ".atomic", "only by waiting"},
		{remote + ", valuesFiles: [absent.yaml]", ".valuesFiles[0]", "no such file"},
		{remote + ", valuesFiles: [" + saved(t, "list.yaml", "- a") + "]", ".valuesFiles[0]", "values are a mapping"},
	} {
		t.Run(c[2], func(t *testing.T) {
			assertRefused(t, "gkegpu:workloads: {charts: [{name: a, "+c[0]+"}]}", "gkegpu:workloads.charts[0]"+c[1], c[2])
		})
	}
}
