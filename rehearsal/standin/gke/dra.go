package gke

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

const (
	nvidiaDriverImage = "k8s-dra-driver-gpu"
	nvidiaDriver      = "compute-domain.nvidia.com"
	channelClass      = "compute-domain-default-channel.nvidia.com"

	// GKE runs its driver for RDMA interfaces on the nodes that have this label.
	networkDriverLabel = "cloud.google.com/gke-networking-dra-driver"
	networkDriver      = "dra.net"
)

type computeDomainSpec struct {
	Channel struct {
		ResourceClaimTemplate corev1.LocalObjectReference `json:"resourceClaimTemplate"`
	} `json:"channel"`
}

var computeDomains = control.Kind[computeDomainSpec, struct{}]{Group: "resource.nvidia.com", Version: "v1beta1", Kind: "ComputeDomain"}

// dra stands in for NVIDIA's DRA driver, where its pods run, and for GKE's network driver.
type dra struct {
	client client.Client
	direct client.Reader
}

func startDRA(mgr manager.Manager) error {
	return control.Loop(mgr, "dra", dra{mgr.GetClient(), mgr.GetAPIReader()}.sync, &corev1.Node{})
}

func (d dra) sync(ctx context.Context) error {
	pods, err := podsRunning(ctx, d.client, nvidiaDriverImage)
	if err != nil {
		return err
	}
	var nodes corev1.NodeList
	if err := d.client.List(ctx, &nodes, client.MatchingLabels{networkDriverLabel: "true"}); err != nil {
		return err
	}
	wanted := map[string]resourcev1.ResourceSliceSpec{}
	for _, node := range nodes.Items {
		wanted[node.Name+"-"+networkDriver] = slice(node.Name, networkDriver, rdmaInterfaces(&node)...)
	}
	controllerRuns := false
	for _, pod := range pods {
		if owner := metav1.GetControllerOf(&pod); owner != nil && owner.Kind == "DaemonSet" {
			wanted[pod.Spec.NodeName+"-"+nvidiaDriver] = slice(pod.Spec.NodeName, nvidiaDriver, device("channel", 0), device("daemon", 0))
		} else {
			controllerRuns = true
		}
	}
	if err := d.publish(ctx, wanted); err != nil || !controllerRuns {
		return err
	}
	return d.createClaimTemplates(ctx)
}

func rdmaInterfaces(node *corev1.Node) (devices []resourcev1.Device) {
	count := int64(8)
	if node.Labels[corev1.LabelInstanceTypeStable] == "a4x-highgpu-4g" {
		count = 4
	}
	for id := range count {
		devices = append(devices, device("rdma", id))
	}
	return devices
}

func device(kind string, id int64) resourcev1.Device {
	return resourcev1.Device{
		Name:       fmt.Sprintf("%s-%d", kind, id),
		Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{"type": {StringValue: &kind}, "id": {IntValue: &id}},
	}
}

func slice(node, driver string, devices ...resourcev1.Device) resourcev1.ResourceSliceSpec {
	return resourcev1.ResourceSliceSpec{
		Driver: driver, NodeName: &node, Devices: devices,
		Pool: resourcev1.ResourcePool{Name: node, Generation: 1, ResourceSliceCount: 1},
	}
}

func (d dra) publish(ctx context.Context, wanted map[string]resourcev1.ResourceSliceSpec) error {
	var published resourcev1.ResourceSliceList
	if err := d.client.List(ctx, &published); err != nil {
		return err
	}
	for _, s := range published.Items {
		if _, found := wanted[s.Name]; !found && slices.Contains([]string{nvidiaDriver, networkDriver}, s.Spec.Driver) {
			if err := d.client.Delete(ctx, &s); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		delete(wanted, s.Name)
	}
	for name, spec := range wanted {
		err := d.client.Create(ctx, &resourcev1.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
		if client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}

// createClaimTemplates gives each ComputeDomain the claim template that it names, which goes when it goes.
func (d dra) createClaimTemplates(ctx context.Context) error {
	domains, err := computeDomains.List(ctx, d.direct)
	if err != nil && !meta.IsNoMatchError(err) {
		return client.IgnoreNotFound(err)
	}
	var templates resourcev1.ResourceClaimTemplateList
	if err := d.client.List(ctx, &templates); err != nil {
		return err
	}
	for _, domain := range domains {
		name := domain.Spec.Channel.ResourceClaimTemplate.Name
		if domain.DeletionTimestamp != nil || slices.ContainsFunc(templates.Items, func(t resourcev1.ResourceClaimTemplate) bool {
			return t.Namespace == domain.Namespace && t.Name == name
		}) {
			continue
		}
		template := &resourcev1.ResourceClaimTemplate{ObjectMeta: metav1.ObjectMeta{
			Namespace: domain.Namespace, Name: name,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: domain.APIVersion, Kind: domain.Kind, Name: domain.Name, UID: domain.UID}},
		}}
		template.Spec.Spec.Devices.Requests = []resourcev1.DeviceRequest{{
			Name: "channel", Exactly: &resourcev1.ExactDeviceRequest{DeviceClassName: channelClass},
		}}
		if err := d.client.Create(ctx, template); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}
