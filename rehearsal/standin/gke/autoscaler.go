package gke

import (
	"context"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

const (
	queuedTaint = "cloud.google.com/gke-queued"
	queuedClass = "queued-provisioning.gke.io"
)

type provisioningSpec struct {
	ProvisioningClassName string `json:"provisioningClassName"`
	PodSets               []struct {
		Count          int                         `json:"count"`
		PodTemplateRef corev1.LocalObjectReference `json:"podTemplateRef"`
	} `json:"podSets"`
}

var provisioningRequests = control.Kind[provisioningSpec, control.Conditions]{Group: "autoscaling.x-k8s.io", Version: "v1", Kind: "ProvisioningRequest"}

// startAutoscaler stands in for the cluster autoscaler. It only ever adds nodes.
func (p *pools) startAutoscaler(mgr manager.Manager) error {
	p.helped = map[types.UID]bool{}
	return control.Loop(mgr, "autoscaler", func(ctx context.Context) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if err := p.growForPods(ctx); err != nil {
			return err
		}
		return p.growForRequests(ctx)
	}, &corev1.Pod{}, provisioningRequests.Empty())
}

func (p *pools) growForPods(ctx context.Context) error {
	candidates := p.candidates(false)
	if len(candidates) == 0 {
		return nil
	}
	var pods corev1.PodList
	if err := p.cache.List(ctx, &pods); err != nil {
		return err
	}
	for i := range pods.Items {
		if pod := &pods.Items[i]; unschedulable(pod) && !p.helped[pod.UID] {
			p.helped[pod.UID] = place(pod, candidates)
		}
	}
	return p.addUsed(ctx, candidates)
}

func unschedulable(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}

// growForRequests gives each ProvisioningRequest all of its nodes at once, or none.
func (p *pools) growForRequests(ctx context.Context) error {
	requests, err := provisioningRequests.List(ctx, p.cache)
	if err != nil {
		return err
	}
	for _, request := range requests {
		if request.Spec.ProvisioningClassName != queuedClass || meta.IsStatusConditionTrue(request.Status.Conditions, "Provisioned") {
			continue
		}
		var problem *control.Problem
		if !p.helped[request.UID] {
			if p.helped[request.UID], err = p.provision(ctx, request.Namespace, request.Spec); err != nil {
				return err
			}
		}
		if !p.helped[request.UID] {
			problem = &control.Problem{Reason: "ResourcePoolExhausted", Message: "no queued pool has room for all pods of the request"}
		}
		meta.SetStatusCondition(&request.Status.Conditions, control.Condition("Accepted", "SuccessfullyQueued", request.Generation, nil))
		if meta.SetStatusCondition(&request.Status.Conditions, control.Condition("Provisioned", "Provisioned", request.Generation, problem)) {
			if err := provisioningRequests.WriteStatus(ctx, p.cache, &request); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pools) provision(ctx context.Context, namespace string, spec provisioningSpec) (bool, error) {
	candidates := p.candidates(true)
	for _, set := range spec.PodSets {
		template := &corev1.PodTemplate{}
		if err := p.cache.Get(ctx, types.NamespacedName{Namespace: namespace, Name: set.PodTemplateRef.Name}, template); err != nil {
			return false, err
		}
		for range set.Count {
			if !place(&corev1.Pod{Spec: template.Template.Spec}, candidates) {
				return false, nil
			}
		}
	}
	return true, p.addUsed(ctx, candidates)
}

// candidate is a spare node, with what is left of it after the pods planned onto it.
type candidate struct {
	pool *pool
	node *corev1.Node
	free corev1.ResourceList
	used bool
}

func (p *pools) candidates(queued bool) (candidates []*candidate) {
	for _, name := range slices.Sorted(maps.Keys(p.byName)) {
		pool := p.byName[name]
		for i := range pool.spare {
			node := &pool.spare[i]
			isQueued := slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == queuedTaint })
			if isQueued == queued && !slices.Contains(pool.present, node.Name) {
				candidates = append(candidates, &candidate{pool: pool, node: node, free: node.Status.Allocatable.DeepCopy()})
			}
		}
	}
	return candidates
}

func (p *pools) addUsed(ctx context.Context, candidates []*candidate) error {
	for _, c := range candidates {
		if c.used {
			if err := p.register(ctx, c.pool, c.node.DeepCopy()); err != nil {
				return err
			}
		}
	}
	return nil
}

// place plans a pod onto the first candidate that can take it.
func place(pod *corev1.Pod, candidates []*candidate) bool {
	requests := resource.PodRequests(pod, resource.PodResourcesOptions{})
	i := slices.IndexFunc(candidates, func(c *candidate) bool { return c.takes(pod, requests) })
	if i < 0 {
		return false
	}
	for name, request := range requests {
		free := candidates[i].free[name]
		free.Sub(request)
		candidates[i].free[name] = free
	}
	candidates[i].used = true
	return true
}

func (c *candidate) takes(pod *corev1.Pod, requests corev1.ResourceList) bool {
	for name, request := range requests {
		if request.Cmp(c.free[name]) > 0 {
			return false
		}
	}
	selected, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(c.node)
	_, repelled := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), c.node.Spec.Taints, pod.Spec.Tolerations, func(t *corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectPreferNoSchedule
	}, false)
	return selected && !repelled
}
