package config_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests"
)

func servingObject(t *testing.T, plan *config.Plan, kind, name string) manifests.Object {
	t.Helper()
	for _, object := range plan.Inference.Objects {
		if object.GetKind() == kind && object.GetName() == name {
			return object
		}
	}
	require.FailNow(t, "the plan has no "+kind+" "+name)
	return manifests.Object{}
}

// typedObject also fails for a field that the kind does not have.
func typedObject[T any](t *testing.T, plan *config.Plan, kind, name string) T {
	t.Helper()
	var typed T
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(servingObject(t, plan, kind, name).Object, &typed, true))
	return typed
}

func serverPod(t *testing.T, plan *config.Plan, model string) corev1.PodTemplateSpec {
	t.Helper()
	return typedObject[appsv1.Deployment](t, plan, "Deployment", "vllm-"+model).Spec.Template
}

func variablesOf(container corev1.Container) map[string]string {
	values := map[string]string{}
	for _, variable := range container.Env {
		values[variable.Name] = variable.Value
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			values[variable.Name] = "secret " + from.SecretKeyRef.Name
		}
	}
	return values
}

func TestTheServerAvoidsTheKnownCrashLoops(t *testing.T) {
	pod := serverPod(t, planFrom(t, servingOn(eightH100s, 1, "name: chat, model: Qwen/Qwen3-32B")), "chat").Spec
	vllm := pod.Containers[0]
	env := variablesOf(vllm)

	assert.Contains(t, vllm.Image, "@sha256:")
	assert.Contains(t, strings.Split(env["LD_LIBRARY_PATH"], ":"), "/usr/local/nvidia/lib64")
	assert.Equal(t, "none", env["NCCL_TUNER_PLUGIN"])
	assert.False(t, *pod.EnableServiceLinks)
	assert.Contains(t, vllm.VolumeMounts, corev1.VolumeMount{Name: pod.Volumes[0].Name, MountPath: "/dev/shm"})
	assert.Equal(t, corev1.StorageMediumMemory, pod.Volumes[0].EmptyDir.Medium)
	assert.Greater(t, vllm.Resources.Requests.StorageEphemeral().Value(), int64(61<<30), "room for the weights")

	keepAlive, err := strconv.Atoi(env["VLLM_HTTP_TIMEOUT_KEEP_ALIVE"])
	require.NoError(t, err)
	assert.Greater(t, keepAlive, 600, "longer than Google's proxies keep a connection")
}

func TestEveryWaitOutlastsTheStartupProbe(t *testing.T) {
	for model, startup := range map[string]int32{
		chatModel: 25 * 60,
		"name: chat, model: Qwen/Qwen3-235B-A22B": 165 * 60,
		chatModel + ", startupTimeout: 3h":        3 * 3600,
	} {
		server := typedObject[appsv1.Deployment](t, planFrom(t, servingOn(eightH100s, 2, model+", replicas: 2")), "Deployment", "vllm-chat")
		probe := server.Spec.Template.Spec.Containers[0].StartupProbe
		assert.Equal(t, startup, probe.PeriodSeconds*probe.FailureThreshold, model)
		assert.Greater(t, *server.Spec.ProgressDeadlineSeconds, startup, model)
		waited, err := strconv.Atoi(server.Annotations["pulumi.com/timeoutSeconds"])
		require.NoError(t, err)
		assert.Greater(t, waited, 2*int(startup), "replicas restart in turn")
	}
}

func TestARolloutStopsOneReplicaAndLetsItFinish(t *testing.T) {
	plan := planFrom(t, servingOn(twoH100s, 1, chatModel+", replicas: 2"))
	server := typedObject[appsv1.Deployment](t, plan, "Deployment", "vllm-chat").Spec
	assert.Equal(t, 0, server.Strategy.RollingUpdate.MaxSurge.IntValue())
	assert.Equal(t, 1, server.Strategy.RollingUpdate.MaxUnavailable.IntValue())

	vllm := server.Template.Spec.Containers[0]
	assert.Contains(t, vllm.Args, "--shutdown-timeout=300")
	assert.Greater(t, *server.Template.Spec.TerminationGracePeriodSeconds, vllm.Lifecycle.PreStop.Sleep.Seconds+300)

	budget := typedObject[policyv1.PodDisruptionBudget](t, plan, "PodDisruptionBudget", "vllm-chat").Spec
	assert.Equal(t, 1, budget.MaxUnavailable.IntValue())
	assert.Equal(t, server.Template.Labels, budget.Selector.MatchLabels)
}

func TestUsersTextStaysText(t *testing.T) {
	vllm := serverPod(t, planFrom(t, servingOn(twoH100s, 1, chatModel+
		`, args: [--chat-template, "{{ a }}\n---\nb: 'c' $(VLLM_API_KEY)", --max-num-seqs, "064"], env: {FLAG: "yes", ODD: "a\x7f\x85\u2028\ufffe b", VLLM_NO_USAGE_STATS: "0"}`)),
		"chat").Spec.Containers[0]
	assert.Equal(t, []string{"--chat-template", "{{ a }}\n---\nb: 'c' $$(VLLM_API_KEY)", "--max-num-seqs", "064"}, vllm.Args[len(vllm.Args)-4:])
	assert.Equal(t, "yes", variablesOf(vllm)["FLAG"])
	assert.Equal(t, "a\x7f\u0085\u2028\ufffe b", variablesOf(vllm)["ODD"])
	assert.Equal(t, "0", variablesOf(vllm)["VLLM_NO_USAGE_STATS"])
}

func TestEachModelGetsOnlyItsOwnSources(t *testing.T) {
	plan := planFrom(t, servingOn(twoH100s, 1, chatModel,
		"name: own, model: Qwen/Qwen3-8B, weights: gs://weights/qwen, adapters: {sql: gs://tuned/sql}")+withToken)

	assert.Equal(t, "secret hugging-face", variablesOf(serverPod(t, plan, "chat").Spec.Containers[0])["HF_TOKEN"])
	own := serverPod(t, plan, "own")
	vllm := own.Spec.Containers[0]
	assert.NotContains(t, variablesOf(vllm), "HF_TOKEN")
	assert.Equal(t, "gs://weights/qwen", vllm.Args[0])
	assert.Subset(t, vllm.Args, []string{"--load-format=runai_streamer", "--enable-lora", "sql=/buckets/tuned/sql"})
	assert.Contains(t, vllm.VolumeMounts, corev1.VolumeMount{Name: "bucket-tuned", MountPath: "/buckets/tuned", ReadOnly: true})
	assert.Equal(t, "true", own.Annotations["gke-gcsfuse/volumes"])

	var granted []string
	for _, grants := range plan.Inference.Grants {
		for _, grant := range grants {
			assert.Equal(t, "serviceAccount:test-project.svc.id.goog[inference/"+own.Spec.ServiceAccountName+"]", grant.Member)
			granted = append(granted, string(grant.On)+" "+grant.Resource+" "+grant.Role)
		}
	}
	assert.ElementsMatch(t, []string{
		"bucket weights roles/storage.bucketViewer", "bucket weights roles/storage.objectViewer", "bucket tuned roles/storage.objectViewer",
	}, granted)
}

func TestAnAutoscaledModelLeavesItsCountToTheAutoscaler(t *testing.T) {
	settings := servingOn(eightH100s, 1, chatModel+", minReplicas: 2, maxReplicas: 5, queueDepth: 7")
	plan := planFrom(t, settings)
	assert.Nil(t, typedObject[appsv1.Deployment](t, plan, "Deployment", "vllm-chat").Spec.Replicas)

	scaler := typedObject[autoscalingv2.HorizontalPodAutoscaler](t, plan, "HorizontalPodAutoscaler", "vllm-chat").Spec
	assert.Equal(t, []int32{2, 5}, []int32{*scaler.MinReplicas, scaler.MaxReplicas})
	assert.EqualValues(t, 7, scaler.Metrics[0].Pods.Target.AverageValue.Value())
	servingObject(t, plan, "APIService", "v1beta2.custom.metrics.k8s.io")

	for _, object := range planFrom(t, settings+"\n  metricsAdapter: false").Inference.Objects {
		assert.NotContains(t, string(object.Ref()), "custom")
	}
}

func TestAModelLargerThanANodeIsALeaderWorkerSet(t *testing.T) {
	plan := planFrom(t, servingOn(gb200Rack, 4, "name: big, model: meta-llama/Llama-3.1-405B, replicas: 2")+withToken)
	group := servingObject(t, plan, "LeaderWorkerSet", "vllm-big")
	assert.EqualValues(t, 2, fieldOf(t, group, "spec.leaderWorkerTemplate.size"))
	assert.Equal(t, "condition=Available", group.GetAnnotations()["pulumi.com/waitFor"])

	pods := group.PodTemplates()
	require.Len(t, pods, 2)
	domain := servingObject(t, plan, "ComputeDomain", "vllm-big-nvlink")
	headless := 0
	for _, pod := range pods {
		vllm := pod.Spec.Containers[0]
		assert.Subset(t, vllm.Args, []string{"--tensor-parallel-size=4", "--pipeline-parallel-size=2", "--nnodes=2", "--node-rank=$(LWS_WORKER_INDEX)"})
		assert.Contains(t, vllm.Command[2], "set_nccl_env.sh")
		assert.NotContains(t, variablesOf(vllm), "NCCL_TUNER_PLUGIN")
		assert.Contains(t, pod.Annotations["networking.gke.io/interfaces"], "rdma")
		assert.Equal(t, fieldOf(t, domain, "spec.channel.resourceClaimTemplate.name"), *pod.Spec.ResourceClaims[0].ResourceClaimTemplateName)
		assert.Equal(t, "cloud.google.com/gke-nodepool", pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].TopologyKey)
		if vllm.Args[len(vllm.Args)-1] == "--headless" {
			headless++
			assert.Nil(t, vllm.StartupProbe, "a worker serves no HTTP")
		}
	}
	assert.Equal(t, 1, headless)
	assert.Contains(t, fieldOf(t, servingObject(t, plan, "InferencePool", "big"), "spec.selector.matchLabels"), "leaderworkerset.sigs.k8s.io/worker-index")
}
