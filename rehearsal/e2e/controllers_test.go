package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pathwaysJob has a head that needs no TPU, and workers that ask for more CPU than any pool has.
const pathwaysJob = `apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pathways
  namespace: default
  labels: {kueue.x-k8s.io/queue-name: user-queue}
spec:
  replicatedJobs:
    - name: head
      template:
        spec:
          template:
            spec:
              containers:
                - {name: main, image: "registry.k8s.io/pause:3.10", resources: {requests: {cpu: "1", memory: 1Gi}}}
    - name: workers
      template:
        spec:
          parallelism: 4
          completions: 4
          template:
            spec:
              containers:
                - name: main
                  image: registry.k8s.io/pause:3.10
                  resources: {limits: {google.com/tpu: 4, cpu: "200", memory: 700Gi}}
`

// olderChart copies a chart as an earlier version, one of whose CRDs has another column.
func olderChart(t *testing.T, chart, crd, column string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "chart")
	require.NoError(t, os.CopyFS(dir, os.DirFS(chart)))
	for file, edit := range map[string][2]string{"Chart.yaml": {`(?m)^version: .*`, "version: 0.0.1"}, crd: {`(?m)name: ` + column + `$`, "name: Older"}} {
		path := filepath.Join(dir, file)
		require.NoError(t, os.WriteFile(path, []byte(regexp.MustCompile(edit[0]).ReplaceAllString(readFile(t, path), edit[1])), 0o600))
	}
	return dir
}

// releasedManifest is what a Helm release has applied.
func (s stack) releasedManifest(t *testing.T, namespace string) string {
	t.Helper()
	records, err := s.kube(t).CoreV1().Secrets(namespace).List(step(t), metav1.ListOptions{LabelSelector: "owner=helm,status=deployed"})
	require.NoError(t, err)
	require.Len(t, records.Items, 1)
	record, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(records.Items[0].Data["release"])))
	require.NoError(t, err)
	var release struct{ Manifest string }
	require.NoError(t, json.NewDecoder(record).Decode(&release))
	return release.Manifest
}

func (s stack) awaitField(t *testing.T, want, path string, object ...string) {
	t.Helper()
	eventually(t, func() error {
		if got := s.field(t, path, object...); got != want {
			return fmt.Errorf("%s of %s is %q, not %q", path, object, got, want)
		}
		return nil
	})
}

func TestControllersThroughTheirLives(t *testing.T) {
	s := startOnExistingCluster(t, "{kueue: {tpu: {accelerator: tpu-v6e-slice, chips: 16, pathways: {enabled: true, pool: general}}}}")
	const columns = ".spec.versions[*].additionalPrinterColumns[*].name"
	crds := []string{"localqueues.kueue.x-k8s.io", "jobsets.jobset.x-k8s.io"}
	s.set(t, "gkegpu:chartSources.kueue", olderChart(t, s.Tools.Charts["kueue"], "templates/crd/kueue.x-k8s.io_localqueues.yaml", "ClusterQueue"))
	s.set(t, "gkegpu:chartSources.jobset", olderChart(t, s.Tools.Charts["jobset"], "crds/jobset.x-k8s.io_jobsets.yaml", "Restarts"))
	s.up(t)
	assert.Empty(t, s.preview(t).Changes())

	t.Run("the real Kueue admits a Pathways job", func(t *testing.T) {
		eventually(t, func() error { return s.kube(t).Apply(step(t), pathwaysJob) })
		s.awaitField(t, "True", `.items[*].status.conditions[?(@.type=="Admitted")].status`, "workloads")
		assert.Equal(t, "pathways-flavor tpu-flavor", s.field(t, ".items[0].status.admission.podSetAssignments[*].flavors.cpu", "workloads"))
	})

	t.Run("a version bump upgrades the CRDs in templates and in crds", func(t *testing.T) {
		for _, crd := range crds {
			require.Contains(t, s.field(t, columns, "crd", crd), "Older")
		}
		s.set(t, "gkegpu:chartSources.kueue", s.Tools.Charts["kueue"])
		s.set(t, "gkegpu:chartSources.jobset", s.Tools.Charts["jobset"])
		s.set(t, "gkegpu:workloads.kueue.tpu.chips", 32) // passes the webhook that is being replaced
		s.up(t)
		for _, crd := range crds {
			assert.NotContains(t, s.field(t, columns, "crd", crd), "Older")
		}
	})

	t.Run("a user's queue and job outlive switching Kueue off and on", func(t *testing.T) {
		require.NoError(t, s.kube(t).Apply(step(t),
			"{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: by-hand, namespace: default}, spec: {clusterQueue: cluster-queue}}"))
		uids := s.field(t, ".items[*].metadata.uid", "localqueues,workloads")
		s.set(t, "gkegpu:workloads.kueue.enabled", false)
		s.up(t)
		assert.Empty(t, s.field(t, ".items[*].metadata.name", "deployments", "--namespace=kueue-system"))
		s.unset(t, "gkegpu:workloads.kueue.enabled")
		s.preview(t)
		s.up(t)
		assert.Equal(t, uids, s.field(t, ".items[*].metadata.uid", "localqueues,workloads"))
		s.awaitField(t, "True", `.status.conditions[?(@.type=="Active")].status`, "localqueue", "by-hand")
	})

	operator := s.releasedManifest(t, "jobset-system")

	t.Run("destroy does not wait for an admitted job", func(t *testing.T) {
		require.Equal(t, "1", s.field(t, ".status.admittedWorkloads", "clusterqueue", "cluster-queue"))
		s.destroy(t)
		assert.Empty(t, s.field(t, ".items[*].metadata.name", "secrets", "--all-namespaces", "--selector=owner=helm"))
		assert.NotContains(t, s.field(t, ".items[*].metadata.name", "apiservices"), "visibility")
	})

	t.Run("a real operator and its object apply as manifests in one up, and go in one destroy", func(t *testing.T) {
		s.set(t, "gkegpu:workloads", source{"kueue": source{"enabled": false}, "jobset": source{"enabled": false}})
		s.apply(t,
			source{"content": strings.Replace(pathwaysJob, "name: pathways", "name: from-manifests", 1), "existing": []string{"LocalQueue/user-queue"}},
			source{"source": writeTemp(t, "operator.yaml", operator), "namespace": "jobset-system"},
			source{"source": filepath.Join(s.Tools.Charts["jobset"], "crds")})
		s.awaitField(t, "from-manifests-head-0 from-manifests-workers-0", ".items[*].metadata.name", "jobs", "--selector=jobset.sigs.k8s.io/jobset-name=from-manifests")
		assert.Empty(t, s.preview(t).Changes())
		s.destroy(t)
		assert.Equal(t, "pathways", s.field(t, ".items[*].metadata.name", "jobsets"))
	})
}
