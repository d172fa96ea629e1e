package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	podresources "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/gkegpu/gkegpu/manifests"
)

// shippedPods are pods of ours, as the scheduler judges them.
type shippedPods struct {
	manifests.Pods
	requests corev1.ResourceList
	affinity nodeaffinity.RequiredNodeAffinity
}

// checkScheduling refuses a stack in which a pod that we ship would stay Pending. The models'
// own pods have been packed already, with the messages that suit them.
func checkScheduling(p *Plan, r *report) {
	if slices.ContainsFunc(r.errors, func(problem Problem) bool {
		return strings.HasPrefix(problem.Key, clusterKey) || strings.HasPrefix(problem.Key, gpuPoolsKey) || strings.HasPrefix(problem.Key, "gcp:")
	}) {
		return // the nodes are not known
	}
	var controllers []shippedPods
	for _, pods := range podsOf(p.Workloads.Set, p.Inference.Set) {
		if pods.Replicas == 0 {
			pods.checkDaemon(r.key("gkegpu:workloads"), p.nodes)
		} else if !pods.asksForGPUs() {
			controllers = append(controllers, pods)
		}
	}
	// An existing cluster has nodes that we cannot see.
	if p.Cluster.Existing == nil {
		packControllers(r.key(clusterKey+".systemPool"), controllers, p.nodes)
	}
}

func podsOf(sets ...manifests.Set) []shippedPods {
	var all []manifests.Pods
	for _, set := range sets {
		for _, chart := range set.Charts {
			all = append(all, chart.Pods...)
		}
		for _, object := range set.Objects {
			if object.Source != "" {
				continue
			}
			replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas") // 0 where unset
			if object.GetKind() != "DaemonSet" {
				replicas = max(replicas, 1)
			}
			for _, template := range object.PodTemplates() {
				all = append(all, manifests.Pods{Name: object.Title(), Replicas: int(replicas), Spec: template.Spec})
			}
		}
	}
	shipped := make([]shippedPods, len(all))
	for i, pods := range all {
		pod := &corev1.Pod{Spec: pods.Spec}
		shipped[i] = shippedPods{pods, podresources.PodRequests(pod, podresources.PodResourcesOptions{}), nodeaffinity.GetRequiredNodeAffinity(pod)}
	}
	return shipped
}

func (s shippedPods) asksForGPUs() bool {
	return slices.ContainsFunc(s.Spec.Containers, func(c corev1.Container) bool {
		return !c.Resources.Limits.Name("nvidia.com/gpu", "").IsZero()
	})
}

func (s shippedPods) selects(group NodeGroup) bool {
	selected, err := s.affinity.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: group.Labels}})
	return selected && err == nil
}

// obstacle says what keeps the pod off an empty node of the group, if anything does.
func (s shippedPods) obstacle(group NodeGroup) string {
	if !s.selects(group) {
		return "lacks the labels that it selects"
	}
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	if taint, found := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, group.Taints, s.Spec.Tolerations, repels, false); found {
		return "has the taint " + taint.ToString()
	}
	return s.shortage(group.Allocatable)
}

func (s shippedPods) shortage(free corev1.ResourceList) string {
	for _, name := range slices.Sorted(maps.Keys(s.requests)) {
		want := s.requests[name]
		if have, known := free[name]; known && want.Cmp(have) > 0 {
			return fmt.Sprintf("has %s of %s on a node, and it asks for %s", &have, name, &want)
		}
	}
	return ""
}

// checkDaemon wants the pods on every node that they select, and on some.
func (s shippedPods) checkDaemon(at key, groups []NodeGroup) {
	selected := slices.DeleteFunc(slices.Clone(groups), func(group NodeGroup) bool { return !s.selects(group) })
	if len(selected) == 0 && len(groups) > 0 {
		at.fail(nil, s.Name+" selects no pool of this stack, so it would never run", "correct or remove the affinity that it is given")
	}
	for _, group := range selected {
		if obstacle := s.obstacle(group); obstacle != "" {
			at.fail(nil, fmt.Sprintf("%s must run on the pool %s, which %s", s.Name, group.Name, obstacle), "change that pool's taints or machine type")
			return
		}
	}
}

// packControllers places the largest first, each on the first node with room, as the pools grow.
func packControllers(at key, controllers []shippedPods, groups []NodeGroup) {
	slices.SortStableFunc(controllers, func(a, b shippedPods) int {
		return cmp.Or(b.requests.Cpu().Cmp(*a.requests.Cpu()), b.requests.Memory().Cmp(*a.requests.Memory()))
	})
	free := make([][]corev1.ResourceList, len(groups))
	for _, pods := range controllers {
		left := pods.Replicas
		var reasons []string
		for i, group := range groups {
			obstacle := pods.obstacle(group)
			if obstacle == "" {
				free[i], left = pods.place(left, group, free[i])
				obstacle = "is full at " + counted(group.MaxNodes, "node")
			}
			reasons = append(reasons, fmt.Sprintf("%s (%s) %s", group.Name, group.MachineType, obstacle))
		}
		if left > 0 {
			at.fail(nil, fmt.Sprintf("no node can run %s: %s", pods.Name, strings.Join(reasons, "; ")),
				"give the system pool a larger machineType, more nodes or fewer taints, or ask less for that controller")
			return
		}
	}
}

// place returns what the group's nodes then have free, and how many pods found no room.
func (s shippedPods) place(count int, group NodeGroup, nodes []corev1.ResourceList) ([]corev1.ResourceList, int) {
	for n := 0; count > 0 && n < group.MaxNodes; n++ {
		if n == len(nodes) {
			nodes = append(nodes, group.Allocatable.DeepCopy())
		}
		for ; count > 0 && s.shortage(nodes[n]) == ""; count-- {
			for name, have := range nodes[n] {
				have.Sub(s.requests[name])
				nodes[n][name] = have
			}
		}
	}
	return nodes, count
}
