// Package netpolicy stands in for the enforcement of NetworkPolicy on traffic into a pod.
package netpolicy

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// Source is where a connection comes from: a range outside the cluster, or a pod.
// As on Dataplane V2, an ipBlock never matches a pod.
type Source struct {
	Range netip.Prefix

	Namespace string
	Labels    map[string]string
}

// Admits reports whether the policies of a pod's namespace let all of a source open TCP connections to it.
func Admits(policies []networkingv1.NetworkPolicy, from Source, to kubelet.Backend) bool {
	isolated := false
	for _, policy := range policies {
		if policy.Namespace != to.Pod.Namespace || !slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) ||
			!Selects(&policy.Spec.PodSelector, to.Pod.Labels) {
			continue
		}
		isolated = true
		for _, rule := range policy.Spec.Ingress {
			portIsOpen := len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(port networkingv1.NetworkPolicyPort) bool {
				return covers(port, to)
			})
			if portIsOpen && (len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool {
				return from.is(peer, policy.Namespace)
			})) {
				return true
			}
		}
	}
	return !isolated
}

// Selects reports whether a selector matches labels. A malformed one matches nothing.
func Selects(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func covers(port networkingv1.NetworkPolicyPort, to kubelet.Backend) bool {
	if ptr.Deref(port.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP {
		return false
	}
	if port.Port == nil {
		return true
	}
	first := kubelet.ContainerPort(to.Pod, *port.Port)
	return first <= to.Port && to.Port <= ptr.Deref(port.EndPort, first)
}

func (s Source) is(peer networkingv1.NetworkPolicyPeer, policyNamespace string) bool {
	if s.Range.IsValid() || peer.IPBlock != nil {
		return s.Range.IsValid() && peer.IPBlock != nil && s.within(peer.IPBlock)
	}
	inNamespace := s.Namespace == policyNamespace
	if peer.NamespaceSelector != nil {
		inNamespace = Selects(peer.NamespaceSelector, map[string]string{corev1.LabelMetadataName: s.Namespace})
	}
	return inNamespace && (peer.PodSelector == nil || Selects(peer.PodSelector, s.Labels))
}

func (s Source) within(block *networkingv1.IPBlock) bool {
	allowed, err := netip.ParsePrefix(block.CIDR)
	return err == nil && allowed.Bits() <= s.Range.Bits() && allowed.Contains(s.Range.Addr()) &&
		!slices.ContainsFunc(block.Except, func(except string) bool {
			excepted, _ := netip.ParsePrefix(except)
			return excepted.Overlaps(s.Range)
		})
}
