// Package control holds what the rehearsal's in-cluster stand-ins share.
package control

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// ManagerDefaults let several managers live in one process, on a busy machine.
func ManagerDefaults() config.Controller {
	return config.Controller{SkipNameValidation: new(true), CacheSyncTimeout: time.Hour}
}

// Options are those of every stand-in controller: a failure is retried within two seconds.
func Options(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 2*time.Second),
	}
}

// Loop calls sync whenever an object of one of the kinds changes, and every second besides,
// for what no watch reports: the cloud, and kinds whose definition may come and go.
func Loop(mgr manager.Manager, name string, sync func(context.Context) error, kinds ...client.Object) error {
	loop := builder.ControllerManagedBy(mgr).Named(name).WithOptions(Options(1))
	for _, kind := range kinds {
		loop.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
			return []reconcile.Request{{}}
		}))
	}
	return loop.Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		if err := sync(ctx); err != nil {
			return reconcile.Result{}, err
		}
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}))
}

// Serving reports whether a pod is Ready and not on its way out.
func Serving(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// ImageName is an image's name without registry, path, tag and digest, so that a mirror changes nothing.
func ImageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	name, _, _ := strings.Cut(path.Base(image), ":")
	return name
}
