package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/rehearsal/session"
)

const rackNodes = 18

// Racks scales the NCCL test up to a rack, and past it.
func Racks() Proof {
	twoRacks := func(plan *config.Plan) int {
		return slices.IndexFunc(plan.GPUPools, func(pool config.GPUPoolPlan) bool {
			return pool.Machine.RackNodes > 0 && pool.MinNodes >= 2*rackNodes && pool.Flavor.Topology != "" && canTest(plan, pool)
		})
	}
	return Proof{
		Claim:   "the real Kueue places an 18-node job inside one rack, runs two at once, and holds a 19-node job that needs one rack",
		Applies: func(plan *config.Plan) bool { return twoRacks(plan) >= 0 },
		Check: func(ctx context.Context, s *Stack) (string, error) {
			test, err := s.ncclTestOf(ctx, s.Plan.GPUPools[twoRacks(s.Plan)])
			if err != nil {
				return "", err
			}
			// First, while there is quota for it, so that only the size of a rack can hold it.
			if err := holdsOversized(ctx, s.Kube, test); err != nil {
				return "", err
			}
			return runsInTwoRacks(ctx, s.Kube, test)
		},
	}
}

func holdsOversized(ctx context.Context, kube *session.Kube, test ncclTest) error {
	oversized, err := test.resized("-large", rackNodes+1)
	if err != nil {
		return err
	}
	return oversized.run(ctx, kube, func() error {
		conditions, err := oversized.conditions(ctx, kube)
		if err != nil {
			return err
		}
		if reason := kueueSays(conditions); !meta.IsStatusConditionFalse(conditions, "QuotaReserved") || !strings.Contains(reason, "18 out of 19") {
			return fmt.Errorf("the 19-node job is not held by the size of a rack: %s", reason)
		}
		return nil
	})
}

func runsInTwoRacks(ctx context.Context, kube *session.Kube, test ncclTest) (evidence string, err error) {
	first, err := test.resized("-one", rackNodes)
	if err != nil {
		return "", err
	}
	second, err := test.resized("-two", rackNodes)
	if err != nil {
		return "", err
	}
	err = first.during(ctx, kube, func() error {
		return second.run(ctx, kube, func() error {
			one, err := rackOf(ctx, kube, first)
			if err != nil {
				return err
			}
			two, err := rackOf(ctx, kube, second)
			evidence = fmt.Sprintf("18 pods ran on %s and 18 on %s; of 19, Kueue could fit 18", one, two)
			return err
		})
	})
	return evidence, err
}

// rackOf names the node pool of the one sub-block that holds all of a running test's pods.
func rackOf(ctx context.Context, kube *session.Kube, test ncclTest) (string, error) {
	pods, err := test.running(ctx, kube)
	if err != nil {
		return "", err
	}
	nodes, err := kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	labels := map[string]map[string]string{}
	for _, node := range nodes.Items {
		labels[node.Name] = node.Labels
	}
	subBlocks := sets.New[string]()
	for _, pod := range pods {
		subBlocks.Insert(labels[pod.Spec.NodeName]["cloud.google.com/gce-topology-subblock"])
	}
	if subBlocks.Len() != 1 || subBlocks.Has("") {
		return "", fmt.Errorf("%s is spread over the sub-blocks %q", test.name, sets.List(subBlocks))
	}
	return labels[pods[0].Spec.NodeName][nodePoolLabel], nil
}
