package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/gkegpu/gkegpu/rehearsal/controlplane"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gke"
)

// Kubeconfig is the file that the session's kubectl reads. It exists once there is a cluster.
func (s *Session) Kubeconfig() string { return s.path("kubeconfig") }

func (s *Session) writeKubeconfig(cluster *gke.Cluster) {
	if err := controlplane.WriteKubeconfig(cluster.RESTConfig(), s.Kubeconfig()); err != nil {
		_, _ = fmt.Fprintln(s.Progress, "kubectl will not find the local cluster:", err)
	}
}

// Kube is a client of the local cluster. Its own methods name a resource as kubectl does, in the
// plural and with its group: "pods", "clusterqueues.kueue.x-k8s.io".
type Kube struct {
	*kubernetes.Clientset
	Dynamic dynamic.Interface
	mapper  meta.ResettableRESTMapper
}

// Kube returns a client of the cluster that exists now.
func (s *Session) Kube() (*Kube, error) {
	cluster := s.Cloud.Cluster()
	if cluster == nil {
		return nil, errors.New("the local cloud has no cluster")
	}
	config := rest.CopyConfig(cluster.RESTConfig())
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	untyped, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Kube{typed, untyped, restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(typed.Discovery()))}, nil
}

// discover asks the mapper, and asks again after forgetting what it knew if the kind is new to it.
func discover[T any](k *Kube, ask func() (T, error)) (T, error) {
	answer, err := ask()
	if meta.IsNoMatchError(err) {
		k.mapper.Reset()
		return ask()
	}
	return answer, err
}

func (k *Kube) client(resource, namespace string) (dynamic.ResourceInterface, error) {
	served, err := discover(k, func() (schema.GroupVersionResource, error) {
		return k.mapper.ResourceFor(schema.ParseGroupResource(resource).WithVersion(""))
	})
	return k.Dynamic.Resource(served).Namespace(namespace), err
}

// ClientFor returns the client of an object's kind and namespace.
func (k *Kube) ClientFor(object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	kind := object.GroupVersionKind()
	mapping, err := discover(k, func() (*meta.RESTMapping, error) { return k.mapper.RESTMapping(kind.GroupKind(), kind.Version) })
	if err != nil {
		return nil, err
	}
	namespace := object.GetNamespace()
	if namespace == "" && mapping.Scope == meta.RESTScopeNamespace {
		namespace = metav1.NamespaceDefault
	}
	return k.Dynamic.Resource(mapping.Resource).Namespace(namespace), nil
}

// List returns the objects in a namespace or, if that is empty, in the whole cluster.
func (k *Kube) List(ctx context.Context, resource, namespace string) ([]unstructured.Unstructured, error) {
	client, err := k.client(resource, namespace)
	if err != nil {
		return nil, err
	}
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// ListAs is List for a caller with a struct of the fields that it wants.
func ListAs[T any](ctx context.Context, k *Kube, resource, namespace string) ([]T, error) {
	objects, err := k.List(ctx, resource, namespace)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(objects)
	if err != nil {
		return nil, err
	}
	var typed []T
	err = json.Unmarshal(text, &typed)
	return typed, err
}

// Get returns one object.
func (k *Kube) Get(ctx context.Context, resource, namespace, name string) (*unstructured.Unstructured, error) {
	client, err := k.client(resource, namespace)
	if err != nil {
		return nil, err
	}
	return client.Get(ctx, name, metav1.GetOptions{})
}

// Delete deletes one object and what it owns, without waiting for them to go.
func (k *Kube) Delete(ctx context.Context, resource, namespace, name string) error {
	client, err := k.client(resource, namespace)
	if err != nil {
		return err
	}
	return client.Delete(ctx, name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

// Apply applies the objects in YAML text on the server, in their order, whoever owns their fields.
func (k *Kube) Apply(ctx context.Context, text string) error {
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if object.Object == nil {
			continue
		}
		client, err := k.ClientFor(&object)
		if err != nil {
			return err
		}
		if _, err := client.Apply(ctx, object.GetName(), &object, metav1.ApplyOptions{FieldManager: StackName, Force: true}); err != nil {
			return err
		}
	}
}

// Eventually calls check until it returns nil. If ctx ends first, the error is the last thing that
// check found wrong.
func Eventually(ctx context.Context, check func() error) error {
	var last error
	for {
		err := check()
		if err == nil {
			return nil
		}
		if last == nil || !errors.Is(err, context.DeadlineExceeded) {
			last = err
		}
		select {
		case <-ctx.Done():
			return last
		case <-time.After(200 * time.Millisecond):
		}
	}
}
