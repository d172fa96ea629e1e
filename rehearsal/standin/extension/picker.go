package extension

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	inferencev1 "sigs.k8s.io/gateway-api-inference-extension/api/v1"
	"sigs.k8s.io/gateway-api-inference-extension/pkg/common"
	"sigs.k8s.io/gateway-api-inference-extension/pkg/lwepp/datastore"
	"sigs.k8s.io/gateway-api-inference-extension/pkg/lwepp/handlers"
	"sigs.k8s.io/gateway-api-inference-extension/pkg/lwepp/server"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

const pickerPort = 9002

// Picker is the Program of an endpoint picker: upstream's controllers and ext-proc server, which
// pick round robin, watching the pool that the pod names with the pod's service account.
func Picker(ctx context.Context, c *kubelet.Container) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	pool := common.GKNN{
		NamespacedName: types.NamespacedName{Namespace: c.Args.Value("--pool-namespace", c.Env["NAMESPACE"]), Name: c.Args.Value("--pool-name", "")},
		GroupKind:      schema.GroupKind{Group: inferencev1.GroupName, Kind: "InferencePool"},
	}
	if pool.Name == "" || pool.Namespace == "" {
		return errors.New("--pool-name and --pool-namespace are required")
	}
	config, err := c.Credentials(ctx)
	if err != nil {
		return err
	}
	mgr, err := server.NewDefaultManager(server.NewControllerConfig(true), pool, config, metricsserver.Options{BindAddress: "0"}, func(o *manager.Options) {
		o.Controller = control.ManagerDefaults()
		o.Cache.DefaultWatchErrorHandler = func(_ context.Context, _ *cache.Reflector, err error) {
			if apierrors.IsForbidden(err) {
				fail(err)
			}
		}
	})
	if err != nil {
		return err
	}
	if err := checkOptionalKinds(ctx, mgr.GetAPIReader(), pool.Namespace); err != nil {
		return err
	}
	store := datastore.NewDatastore(ctx)
	if err := (&server.ExtProcServerRunner{GKNN: pool, Datastore: store}).SetupWithManager(mgr); err != nil {
		return err
	}
	// These are the services that the full picker knows.
	services := []string{"", "inference-extension"}
	if c.Args.Bool("--ha-enable-leader-election", false) {
		services = []string{"", "liveness", "readiness"}
	}
	if err := serve(ctx, c, pickerPort, handlers.NewStreamingServer(store), health{check: func(service string) error {
		if !slices.Contains(services, service) {
			return errors.New("unknown service")
		}
		if !store.PoolHasSynced() {
			return fmt.Errorf("InferencePool %s has not been read", pool.NamespacedName)
		}
		return nil
	}}); err != nil {
		return err
	}
	return errors.Join(mgr.Start(ctx), context.Cause(ctx))
}

// checkOptionalKinds fails where the full picker would, which also watches these kinds if the cluster has them.
func checkOptionalKinds(ctx context.Context, reader client.Reader, namespace string) error {
	for _, name := range []string{"InferenceObjective", "InferenceModelRewrite"} {
		kind := control.Kind[struct{}, struct{}]{Group: "llm-d.ai", Version: "v1alpha2", Kind: name}
		if _, err := kind.List(ctx, reader, client.InNamespace(namespace)); apierrors.IsForbidden(err) {
			return err
		}
	}
	return nil
}
