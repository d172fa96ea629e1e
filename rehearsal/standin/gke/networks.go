package gke

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
)

type networkSpec struct {
	ParametersRef corev1.LocalObjectReference `json:"parametersRef"`
}

var (
	networks  = control.Kind[networkSpec, control.Conditions]{Group: "networking.gke.io", Version: "v1", Kind: "Network"}
	paramSets = control.Kind[struct{}, control.Conditions]{Group: "networking.gke.io", Version: "v1", Kind: "GKENetworkParamSet"}
)

// startNetworks stands in for GKE's network controller: a Network is Ready once its parameters exist.
func startNetworks(mgr manager.Manager) error {
	return control.Loop(mgr, "networks", func(ctx context.Context) error {
		return syncNetworks(ctx, mgr.GetClient())
	}, networks.Empty(), paramSets.Empty())
}

func syncNetworks(ctx context.Context, kube client.Client) error {
	sets, err := paramSets.List(ctx, kube)
	if err != nil {
		return err
	}
	var names []string
	for _, set := range sets {
		names = append(names, set.Name)
		if meta.SetStatusCondition(&set.Status.Conditions, control.Condition("Ready", "GNPReady", set.Generation, nil)) {
			if err := paramSets.WriteStatus(ctx, kube, &set); err != nil {
				return err
			}
		}
	}
	all, err := networks.List(ctx, kube)
	if err != nil {
		return err
	}
	for _, network := range all {
		var problem *control.Problem
		if name := network.Spec.ParametersRef.Name; !slices.Contains(names, name) {
			problem = &control.Problem{Reason: "ParamsNotReady", Message: "there is no GKENetworkParamSet " + name}
		}
		if meta.SetStatusCondition(&network.Status.Conditions, control.Condition("Ready", "NetworkReady", network.Generation, problem)) {
			if err := networks.WriteStatus(ctx, kube, &network); err != nil {
				return err
			}
		}
	}
	return nil
}
