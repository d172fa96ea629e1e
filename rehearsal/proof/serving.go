package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/manifests/serving"
	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

// settleTime is how long after `up` the watches of a busy machine may still lag.
const settleTime = 2 * time.Minute

func settled(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	return session.Eventually(ctx, func() error { return check(ctx) })
}

// runningModels leaves out those that are scaled to zero.
func runningModels(plan *config.Plan) []config.ModelPlan {
	return slices.DeleteFunc(slices.Clone(plan.Inference.Models), func(m config.ModelPlan) bool { return m.MinReplicas == 0 })
}

func servesModels(plan *config.Plan) bool { return len(runningModels(plan)) > 0 }

// Serving asks each model for completions, under each of its names.
func Serving() Proof {
	return Proof{
		Claim:   "an OpenAI client gets streamed completions from every replica of the model that it names, and from no other",
		Applies: servesModels,
		Check: func(ctx context.Context, s *Stack) (string, error) {
			client, err := NewClient(ctx, s.Session)
			if err != nil {
				return "", err
			}
			var evidence []string
			for _, model := range runningModels(s.Plan) {
				var replicas int
				if err := settled(ctx, func(ctx context.Context) (err error) {
					replicas, err = s.reachReplicas(ctx, client, model)
					return err
				}); err != nil {
					return "", err
				}
				evidence = append(evidence, fmt.Sprintf("%s from %s", strings.Join(model.Names, " = "), count(replicas, "replica")))
			}
			return strings.Join(evidence, "; "), nil
		},
	}
}

// accountOf returns the service account of a model's pods.
func (s *Stack) accountOf(model string) string {
	for _, object := range s.Plan.Inference.Objects {
		if templates := object.PodTemplates(); object.GetName() == serving.ServerName(model) && len(templates) > 0 {
			return templates[0].Spec.ServiceAccountName
		}
	}
	return ""
}

// servers returns the ready pods that answer for a model. It finds them by their account, since their labels are under test.
func (s *Stack) servers(ctx context.Context, model config.ModelPlan) ([]corev1.Pod, error) {
	pods, err := s.Kube.CoreV1().Pods(s.Plan.Inference.Namespace).List(ctx, metav1.ListOptions{
		FieldSelector: "spec.serviceAccountName=" + s.accountOf(model.Name),
	})
	if err != nil {
		return nil, err
	}
	ready := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return !control.Serving(&pod) || slices.Contains(pod.Spec.Containers[0].Args, "--headless")
	})
	if len(ready) < model.MinReplicas {
		return nil, fmt.Errorf("model %s has %d of its %d replicas", model.Name, len(ready), model.MinReplicas)
	}
	return ready, nil
}

// reachReplicas sends enough requests for the picker, which goes round robin, to pass every replica twice.
func (s *Stack) reachReplicas(ctx context.Context, client *Client, model config.ModelPlan) (int, error) {
	pods, err := s.servers(ctx, model)
	if err != nil {
		return 0, err
	}
	replicas, reached := sets.New[string](), sets.New[string]()
	for _, pod := range pods {
		replicas.Insert(pod.Name)
	}
	for i := range max(2*len(pods), len(model.Names)) {
		name := model.Names[i%len(model.Names)]
		pod, err := client.Stream(ctx, name)
		if err != nil {
			return 0, fmt.Errorf("a request for %s: %w", name, err)
		}
		if reached.Insert(pod); !replicas.Has(pod) {
			return 0, fmt.Errorf("a request for %s went to pod %s, which is no replica of model %s", name, pod, model.Name)
		}
	}
	if missed := replicas.Difference(reached); missed.Len() > 0 {
		return 0, fmt.Errorf("no request for %s went to pod %s", model.Name, some(sets.List(missed)))
	}
	return len(pods), nil
}

// QueueMetric looks at the autoscalers of the models.
func QueueMetric() Proof {
	return Proof{
		Claim: "the real autoscaler reads each autoscaled model's queue",
		Applies: func(plan *config.Plan) bool {
			// Where the cluster has an adapter of its own, the rehearsal has none.
			return len(plan.Inference.Grants[serving.MetricsGrantRef]) > 0
		},
		Check: func(ctx context.Context, s *Stack) (string, error) {
			var names []string
			for _, model := range s.Plan.Inference.Models {
				if !model.Autoscaled {
					continue
				}
				if err := settled(ctx, func(ctx context.Context) error { return s.autoscalerIsActive(ctx, model) }); err != nil {
					return "", fmt.Errorf("the autoscaler of model %s: %w", model.Name, err)
				}
				names = append(names, fmt.Sprintf("%s, from %d to %d replicas", model.Name, model.MinReplicas, model.MaxReplicas))
			}
			return strings.Join(names, "; "), nil
		},
	}
}

func (s *Stack) autoscalerIsActive(ctx context.Context, model config.ModelPlan) error {
	autoscaler, err := s.Kube.AutoscalingV2().HorizontalPodAutoscalers(s.Plan.Inference.Namespace).Get(ctx, serving.ServerName(model.Name), metav1.GetOptions{})
	if err != nil {
		return err
	}
	var says []string
	for _, condition := range autoscaler.Status.Conditions {
		if condition.Type == autoscalingv2.ScalingActive && condition.Status == corev1.ConditionTrue {
			return nil
		}
		says = append(says, condition.Message)
	}
	return fmt.Errorf("it is not active: %s", strings.Join(says, "; "))
}
