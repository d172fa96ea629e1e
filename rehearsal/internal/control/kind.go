package control

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object is an object of a kind for which we have no Go type, with the fields that a stand-in reads.
type Object[Spec, Status any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status"`
}

// Conditions is the most common status.
type Conditions struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Kind reads and writes objects of one such kind.
type Kind[Spec, Status any] schema.GroupVersionKind

// Empty returns an object that only names the kind, as a watch wants it.
func (k Kind[Spec, Status]) Empty() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.GroupVersionKind(k))
	return object
}

// List returns the objects of the kind.
func (k Kind[Spec, Status]) List(ctx context.Context, reader client.Reader, options ...client.ListOption) ([]Object[Spec, Status], error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(schema.GroupVersionKind{Group: k.Group, Version: k.Version, Kind: k.Kind + "List"})
	if err := reader.List(ctx, list, options...); err != nil {
		return nil, err
	}
	objects := make([]Object[Spec, Status], len(list.Items))
	for i, item := range list.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// WriteStatus stores the object's status.
func (k Kind[Spec, Status]) WriteStatus(ctx context.Context, writer client.Client, object *Object[Spec, Status]) error {
	patch, err := json.Marshal(map[string]Status{"status": object.Status})
	if err != nil {
		return err
	}
	target := k.Empty()
	target.SetNamespace(object.Namespace)
	target.SetName(object.Name)
	return client.IgnoreNotFound(writer.Status().Patch(ctx, target, client.RawPatch(types.MergePatchType, patch)))
}

// Condition is True with the given reason, or False with that of the problem.
func Condition(kind, reason string, generation int64, problem *Problem) metav1.Condition {
	condition := metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: reason, ObservedGeneration: generation}
	if problem != nil {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, problem.Reason, problem.Message
	}
	return condition
}

// Problem is why a condition does not hold.
type Problem struct{ Reason, Message string }
