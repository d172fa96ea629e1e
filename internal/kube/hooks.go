package kube

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gkegpu/gkegpu/internal/kube/live"
	"github.com/gkegpu/gkegpu/manifests"
)

// patience bounds the wait for a webhook, a kind or an object to appear.
const patience = 5 * time.Minute

// hooks does on the live cluster what the provider does not, before and after it creates or updates
// something. None runs in a preview. There is no delete hook, since one would make a plain
// `pulumi destroy` refuse to run.
type hooks struct {
	ctx     *pulumi.Context
	connect func() (*live.Cluster, error)
	tasks   sync.Map // of tasks, by hookKey

	beforeCreate, beforeUpdate, after, afterUpdate *pulumi.ResourceHook
	onError                                        *pulumi.ErrorHook
}

type hookKey struct{ token, name string }

// task is one resource's work for one hook.
type task func(context.Context, *live.Cluster) error

// then joins two tasks, either of which may be nil.
func (t task) then(next task) task {
	if t == nil {
		return next
	}
	return func(ctx context.Context, cluster *live.Cluster) error {
		if err := t(ctx, cluster); err != nil || next == nil {
			return err
		}
		return next(ctx, cluster)
	}
}

// tasks are a resource's work for each hook. A nil one is skipped.
type tasks struct {
	beforeCreate, beforeUpdate task
	after                      task // a create or an update, even one that failed
	afterUpdate                task
}

func (a *applier) registerHooks() (*hooks, error) {
	h := &hooks{ctx: a.ctx}
	h.connect = sync.OnceValues(func() (*live.Cluster, error) {
		// Safe here: a hook runs only once the provider has been configured with this value.
		result, err := internals.UnsafeAwaitOutput(a.ctx.Context(), a.Target.Kubeconfig)
		if err != nil {
			return nil, err
		}
		kubeconfig, _ := result.Value.(string)
		return live.Connect(kubeconfig, func(message string) {
			_ = a.ctx.Log.Info(message, &pulumi.LogArgs{Resource: a.parent, Ephemeral: true})
		})
	})
	register := func(name string, pick func(tasks) task) (*pulumi.ResourceHook, error) {
		return a.ctx.RegisterResourceHook(a.name+"-"+name, func(args *pulumi.ResourceHookArgs) error {
			return h.run(hookKey{string(args.Type), args.Name}, pick)
		}, nil)
	}
	after := func(t tasks) task { return t.after }
	var errs [5]error
	h.beforeCreate, errs[0] = register("before-create", func(t tasks) task { return t.beforeCreate })
	h.beforeUpdate, errs[1] = register("before-update", func(t tasks) task { return t.beforeUpdate })
	h.after, errs[2] = register("after", after)
	h.afterUpdate, errs[3] = register("after-update", func(t tasks) task { return t.afterUpdate })
	h.onError, errs[4] = a.ctx.RegisterErrorHook(a.name+"-on-error", func(args *pulumi.ErrorHookArgs) (bool, error) {
		if err := h.run(hookKey{string(args.Type), args.Name}, after); err != nil {
			_ = a.ctx.Log.Warn(err.Error(), nil) // returned, it would hide the first error
		}
		return false, nil
	})
	return h, errors.Join(errs[:]...)
}

func (h *hooks) run(key hookKey, pick func(tasks) task) error {
	stored, _ := h.tasks.Load(key)
	all, _ := stored.(tasks)
	work := pick(all)
	if work == nil {
		return nil
	}
	cluster, err := h.connect()
	if err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	ctx, cancel := context.WithTimeout(h.ctx.Context(), patience)
	defer cancel()
	return work(ctx, cluster)
}

func (h *hooks) bind(token, name string, work tasks) *pulumi.ResourceHookBinding {
	h.tasks.Store(hookKey{token, name}, work)
	binding := &pulumi.ResourceHookBinding{BeforeCreate: []*pulumi.ResourceHook{h.beforeCreate}}
	if work.beforeUpdate != nil {
		binding.BeforeUpdate = []*pulumi.ResourceHook{h.beforeUpdate}
	}
	if work.after != nil {
		binding.AfterCreate = []*pulumi.ResourceHook{h.after}
		binding.AfterUpdate = []*pulumi.ResourceHook{h.after}
		binding.OnError = []*pulumi.ErrorHook{h.onError}
	}
	if work.afterUpdate != nil {
		binding.AfterUpdate = append(binding.AfterUpdate, h.afterUpdate)
	}
	return binding
}

func (h *hooks) forObject(token, name string, object manifests.Object, guarded bool, last task) *pulumi.ResourceHookBinding {
	var work tasks
	if guarded {
		work.beforeUpdate = func(ctx context.Context, cluster *live.Cluster) error { return cluster.AwaitAnswer(ctx, &object) }
	}
	work.beforeCreate = func(ctx context.Context, cluster *live.Cluster) error {
		var err error
		switch {
		case object.Patch:
			err = cluster.AwaitExistence(ctx, &object)
		case !shared(&object):
			err = cluster.CheckOwner(ctx, &object, fieldManager)
		}
		if err == nil && guarded {
			err = cluster.AwaitAnswer(ctx, &object)
		}
		return err
	}
	work.beforeCreate, work.beforeUpdate = work.beforeCreate.then(last), work.beforeUpdate.then(last)
	return h.bind(token, name, work)
}
