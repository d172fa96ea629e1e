package proof

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
)

const (
	poolLabel     = "gkegpu/pool"
	nodePoolLabel = "cloud.google.com/gke-nodepool"
)

// attachment is an extra interface of a node pool, as the cloud was told of it.
type attachment struct{ Network, Subnetwork string }

// attachments are by node pool.
func (s *Stack) attachments() (map[string][]attachment, error) {
	byPool := map[string][]attachment{}
	for _, resource := range s.Cloud.Resources() {
		if !strings.HasSuffix(resource.Type, ":NodePool") {
			continue
		}
		var pool struct {
			Name          string
			NetworkConfig struct{ AdditionalNodeNetworkConfigs []attachment }
		}
		if err := bridge.Convert(resource.Inputs, &pool); err != nil {
			return nil, err
		}
		byPool[pool.Name] = pool.NetworkConfig.AdditionalNodeNetworkConfigs
	}
	return byPool, nil
}

// checkWired waits for the test to run, and wants each pod to have all of its node's GPU interfaces, by
// annotation or by claim, and on a rack an NVLink channel too.
func (s *Stack) checkWired(ctx context.Context, test ncclTest) (string, error) {
	var pods []corev1.Pod
	err := session.Eventually(ctx, func() (err error) {
		pods, err = test.running(ctx, s.Kube)
		return err
	})
	if err != nil {
		return "", err
	}
	attachments, err := s.attachments()
	if err != nil {
		return "", err
	}
	var networks, claimed []string
	for _, pod := range pods {
		node, err := s.Kube.CoreV1().Nodes().Get(ctx, pod.Spec.NodeName, metav1.GetOptions{})
		if err != nil {
			return "", err
		}
		attached := attachments[node.Labels[nodePoolLabel]]
		if networks, err = s.networksOf(ctx, &pod, attached); err != nil {
			return "", err
		}
		if claimed, err = s.devicesOf(ctx, &pod); err != nil {
			return "", err
		}
		interfaces := len(networks) + len(claimed)
		if strings.HasPrefix(node.Labels[corev1.LabelInstanceTypeStable], "a4x-") {
			if !slices.Contains(claimed, "compute-domain.nvidia.com") {
				return "", fmt.Errorf("pod %s has no NVLink channel", pod.Name)
			}
			interfaces--
		}
		// An RDMA machine has one more interface than its GPUs use.
		if want := len(attached) &^ 1; interfaces != want || want == 0 {
			return "", fmt.Errorf("pod %s has %d of its node's %d GPU interfaces", pod.Name, interfaces, want)
		}
	}
	return fmt.Sprintf("%s, each with %s and %s", count(len(pods), "pod"), count(len(networks), "Network"), count(len(claimed), "claimed device")), nil
}

// networksOf follows a pod's annotation through Network and GKENetworkParamSet to its node's subnets.
func (s *Stack) networksOf(ctx context.Context, pod *corev1.Pod, attached []attachment) ([]string, error) {
	var interfaces []struct{ Network string }
	if text, ok := pod.Annotations["networking.gke.io/interfaces"]; ok {
		if err := json.Unmarshal([]byte(text), &interfaces); err != nil {
			return nil, fmt.Errorf("the interfaces of pod %s: %w", pod.Name, err)
		}
	}
	var names []string
	free := slices.Clone(attached)
	for _, entry := range interfaces {
		if entry.Network == "default" { // GKE's own
			continue
		}
		network, err := s.Kube.Get(ctx, "networks.networking.gke.io", "", entry.Network)
		if err != nil {
			return nil, fmt.Errorf("an interface of pod %s: %w", pod.Name, err)
		}
		name, _, _ := unstructured.NestedString(network.Object, "spec", "parametersRef", "name")
		parameters, err := s.Kube.Get(ctx, "gkenetworkparamsets.networking.gke.io", "", name)
		if err != nil {
			return nil, fmt.Errorf("the Network %s: %w", entry.Network, err)
		}
		vpc, _, _ := unstructured.NestedString(parameters.Object, "spec", "vpc")
		subnet, _, _ := unstructured.NestedString(parameters.Object, "spec", "vpcSubnet")
		i := slices.Index(free, attachment{vpc, subnet})
		if i < 0 {
			return nil, fmt.Errorf("the Network %s is the subnet %s of %s, on which the node of pod %s has no free interface", entry.Network, subnet, vpc, pod.Name)
		}
		free, names = slices.Delete(free, i, i+1), append(names, entry.Network)
	}
	return names, nil
}

// devicesOf gives the driver of each device that the pod's first container has claimed.
func (s *Stack) devicesOf(ctx context.Context, pod *corev1.Pod) ([]string, error) {
	var drivers []string
	for _, used := range pod.Spec.Containers[0].Resources.Claims {
		i := slices.IndexFunc(pod.Status.ResourceClaimStatuses, func(status corev1.PodResourceClaimStatus) bool { return status.Name == used.Name })
		if i < 0 {
			return nil, fmt.Errorf("pod %s has no ResourceClaim for %s", pod.Name, used.Name)
		}
		claim, err := s.Kube.ResourceV1().ResourceClaims(pod.Namespace).Get(ctx, *pod.Status.ResourceClaimStatuses[i].ResourceClaimName, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		if claim.Status.Allocation == nil {
			return nil, fmt.Errorf("the claim %s is not allocated", claim.Name)
		}
		for _, device := range claim.Status.Allocation.Devices.Results {
			drivers = append(drivers, device.Driver)
		}
	}
	return drivers, nil
}
