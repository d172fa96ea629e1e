package gke

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// provisionVolumes stands in for GKE's storage drivers: a claim that the real controller has handed
// to one of them gets a volume with nothing behind it.
func provisionVolumes(ctx context.Context, kube client.Client) error {
	var claims corev1.PersistentVolumeClaimList
	if err := kube.List(ctx, &claims); err != nil {
		return err
	}
	for _, claim := range claims.Items {
		driver := claim.Annotations[volume.AnnStorageProvisioner]
		if claim.Spec.VolumeName != "" || !strings.HasSuffix(driver, ".csi.storage.gke.io") {
			continue
		}
		name := "pvc-" + string(claim.UID)
		err := kube.Create(ctx, &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
			Capacity:               claim.Spec.Resources.Requests,
			AccessModes:            claim.Spec.AccessModes,
			VolumeMode:             claim.Spec.VolumeMode,
			StorageClassName:       ptr.Deref(claim.Spec.StorageClassName, ""),
			ClaimRef:               &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}},
		}})
		if client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}
