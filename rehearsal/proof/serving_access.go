package proof

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests/serving"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
	"github.com/gkegpu/gkegpu/rehearsal/standin/netpolicy"
	"github.com/gkegpu/gkegpu/rehearsal/standin/vllm"
)

// answer is what the proofs need of an HTTP response.
type answer struct {
	status int
	// pod is empty if the gateway answered by itself.
	pod         string
	certificate []byte
}

// ask sends a greeting for a model to any URL of the gateway, with the key if there is one.
func (c *Client) ask(ctx context.Context, method, url, key, model string) (answer, error) {
	body, err := json.Marshal(Greeting(model))
	if err != nil {
		return answer{}, err
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	got := answer{status: response.StatusCode, pod: response.Header.Get(vllm.PodHeader)}
	if response.TLS != nil {
		got.certificate = response.TLS.PeerCertificates[0].Raw
	}
	return got, nil
}

// KeyRequired tries the ways to a model that do without the key.
func KeyRequired() Proof {
	return Proof{
		Claim:   "no key gives 401, /invocations and /metrics are not routed, and other pods cannot go round the gateway",
		Applies: servesModels,
		Check: func(ctx context.Context, s *Stack) (string, error) {
			client, err := NewClient(ctx, s.Session)
			if err != nil {
				return "", err
			}
			models := runningModels(s.Plan)
			for _, model := range models {
				if err := errors.Join(client.needsKey(ctx, model.Name), s.isFencedOff(ctx, model)); err != nil {
					return "", fmt.Errorf("model %s: %w", model.Name, err)
				}
			}
			return "tried on " + count(len(models), "model"), nil
		},
	}
}

func (c *Client) needsKey(ctx context.Context, model string) error {
	for what, key := range map[string]string{"no key": "", "a wrong key": "not-" + c.APIKey} {
		got, err := c.ask(ctx, http.MethodPost, c.Endpoint+"/v1/chat/completions", key, model)
		if err != nil {
			return err
		}
		if got.status != http.StatusUnauthorized {
			return fmt.Errorf("a request with %s got %d", what, got.status)
		}
	}
	for _, open := range [][2]string{{http.MethodPost, "/invocations"}, {http.MethodGet, "/metrics"}} {
		got, err := c.ask(ctx, open[0], c.Endpoint+open[1], "", model)
		if err != nil {
			return err
		}
		if got.pod != "" {
			return fmt.Errorf("%s, which the key does not guard, reached pod %s", open[1], got.pod)
		}
	}
	return nil
}

func (s *Stack) isFencedOff(ctx context.Context, model config.ModelPlan) error {
	pods, err := s.servers(ctx, model)
	if err != nil {
		return err
	}
	policies, err := s.Kube.NetworkingV1().NetworkPolicies("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, pod := range pods {
		server := kubelet.Backend{Pod: &pod, Port: kubelet.ContainerPort(&pod, intstr.FromString("http"))}
		for _, other := range []netpolicy.Source{{Namespace: pod.Namespace}, {Namespace: metav1.NamespaceDefault, Labels: pod.Labels}} {
			if netpolicy.Admits(policies.Items, other, server) {
				return fmt.Errorf("any pod in namespace %s can reach port %d of pod %s", other.Namespace, server.Port, pod.Name)
			}
		}
	}
	return nil
}

// GivenCertificate compares what the gateway serves with the stack's own setting.
func GivenCertificate() Proof {
	return Proof{
		Claim:   "the gateway serves HTTPS with the given certificate, and no plain HTTP",
		Applies: func(plan *config.Plan) bool { return servesModels(plan) && plan.Inference.Gateway.TLSSecret },
		Check: func(ctx context.Context, s *Stack) (string, error) {
			client, err := NewClient(ctx, s.Session)
			if err != nil {
				return "", err
			}
			given, err := s.Pulumi(ctx, "config", "get", "gkegpu:tlsCertificate")
			if err != nil {
				return "", err
			}
			url, model := client.Endpoint+"/v1/chat/completions", runningModels(s.Plan)[0].Name
			secure, err := client.ask(ctx, http.MethodPost, url, client.APIKey, model)
			if err != nil {
				return "", err
			}
			if leaf, _ := pem.Decode([]byte(given)); leaf == nil || !bytes.Equal(leaf.Bytes, secure.certificate) {
				return "", fmt.Errorf("%s does not serve gkegpu:tlsCertificate", client.Endpoint)
			}
			plain, err := client.ask(ctx, http.MethodPost, strings.Replace(url, "https:", "http:", 1), client.APIKey, model)
			if err == nil && plain.pod != "" {
				return "", fmt.Errorf("plain HTTP reached pod %s", plain.pod)
			}
			return client.Endpoint, err
		},
	}
}

// BucketAccess compares the roles of each model's account with the buckets in the model's settings.
func BucketAccess() Proof {
	return Proof{
		Claim: "each model's account may read its own buckets, and has no other role",
		Applies: func(plan *config.Plan) bool {
			return slices.ContainsFunc(plan.Inference.Models, func(m config.ModelPlan) bool {
				return len(plan.Inference.Grants[serving.GrantRef(m.Name)]) > 0
			})
		},
		Check: func(_ context.Context, s *Stack) (string, error) {
			settings, err := s.Settings()
			if err != nil {
				return "", err
			}
			var evidence []string
			for _, model := range settings.Inference.Models {
				needed := bucketsOf(model)
				readable, err := s.readableBuckets(s.accountOf(model.Name))
				if err != nil {
					return "", err
				}
				if !readable.Equal(needed) {
					return "", fmt.Errorf("model %s needs the buckets %v, and may read %v", model.Name, sets.List(needed), sets.List(readable))
				}
				if needed.Len() > 0 {
					evidence = append(evidence, model.Name+" reads "+strings.Join(sets.List(needed), ", "))
				}
			}
			return strings.Join(evidence, "; "), nil
		},
	}
}

func bucketsOf(model config.Model) sets.Set[string] {
	sources, buckets := []string{model.Model, model.Weights}, sets.New[string]()
	for _, adapter := range model.Adapters {
		sources = append(sources, adapter)
	}
	for _, source := range sources {
		if bucket, found := serving.Bucket(source); found {
			buckets.Insert(bucket)
		}
	}
	return buckets
}

// readableBuckets goes through the cloud's grants to an account, and fails on one that does more than read a bucket.
func (s *Stack) readableBuckets(account string) (sets.Set[string], error) {
	namespace, buckets := s.Plan.Inference.Namespace, sets.New[string]()
	members := []string{"/ns/" + namespace + "/sa/" + account, "[" + namespace + "/" + account + "]", "/namespace/" + namespace}
	for _, resource := range s.Cloud.Resources() {
		member, role := fmt.Sprint(resource.Inputs["member"]), fmt.Sprint(resource.Inputs["role"])
		if !slices.ContainsFunc(members, func(suffix string) bool { return strings.HasSuffix(member, suffix) }) {
			continue
		}
		bucket, onBucket := resource.Inputs["bucket"].(string)
		if !onBucket || !slices.Contains([]string{"roles/storage.objectViewer", "roles/storage.bucketViewer"}, role) {
			return nil, fmt.Errorf("account %s has %s through %s", account, role, resource.ID)
		}
		buckets.Insert(bucket)
	}
	return buckets, nil
}
