package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optdestroy"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/gkegpu/gkegpu/config"
)

// outputs are the stack outputs that a team needs.
type outputs struct {
	Kubeconfig string `json:"kubeconfig"`
	Endpoint   string `json:"endpoint,omitempty"`
	APIKey     string `json:"apiKey,omitempty"`
}

// step is one resource that has been created, changed or deleted.
type step struct {
	Operation apitype.OpType `json:"operation"`
	Type      string         `json:"type"`
	Name      string         `json:"name"`
}

// deploy makes the stack match the settings, and creates it if there is none.
func (s *service) deploy(ctx context.Context, settings *config.Stack, progress func(step)) (*outputs, error) {
	stack, err := auto.UpsertStack(ctx, settings.Name, s.workspace)
	if err != nil {
		return nil, err
	}
	if err := configure(ctx, stack, settings); err != nil {
		return nil, err
	}
	var result auto.UpResult
	err = watch(progress, func(stream chan<- events.EngineEvent) (err error) {
		// Outputs are decrypted either way. ShowSecrets would unlock the stack once more, for its history.
		result, err = stack.Up(ctx, optup.EventStreams(stream), optup.ShowSecrets(false))
		return err
	})
	if err != nil {
		return nil, err
	}
	return typed(result.Outputs)
}

// destroy deletes everything in the stack, and then the stack.
func (s *service) destroy(ctx context.Context, name string, progress func(step)) error {
	stack, err := auto.SelectStack(ctx, name, s.workspace)
	if err != nil {
		return err
	}
	return watch(progress, func(stream chan<- events.EngineEvent) error {
		_, err := stack.Destroy(ctx, optdestroy.EventStreams(stream), optdestroy.ShowSecrets(false), optdestroy.Remove())
		return err
	})
}

// configure replaces the stack's settings, so that a key which is no longer set does not linger.
func configure(ctx context.Context, stack auto.Stack, settings *config.Stack) error {
	values, err := settings.Values()
	if err != nil {
		return err
	}
	stale, err := stack.GetAllConfig(ctx)
	if err != nil {
		return err
	}
	wanted := auto.ConfigMap{}
	for key, value := range values {
		wanted[key] = auto.ConfigValue(value)
		delete(stale, key)
	}
	delete(stale, "pulumi:disable-default-providers") // The project's own, from Pulumi.yaml.
	if len(stale) > 0 {
		if err := stack.RemoveAllConfig(ctx, slices.Collect(maps.Keys(stale))); err != nil {
			return err
		}
	}
	return stack.SetAllConfig(ctx, wanted)
}

// watch runs an operation, and reports its steps as they finish.
func watch(progress func(step), operation func(chan<- events.EngineEvent) error) error {
	stream, finished := make(chan events.EngineEvent), make(chan error)
	go func(stream chan<- events.EngineEvent) { finished <- operation(stream) }(stream)
	for {
		select {
		case err := <-finished:
			return err
		case event, open := <-stream:
			if !open {
				stream = nil
			} else if done := event.ResOutputsEvent; done != nil && done.Metadata.Op != apitype.OpSame {
				progress(step{done.Metadata.Op, done.Metadata.Type, resource.URN(done.Metadata.URN).Name()})
			}
		}
	}
}

func typed(untyped auto.OutputMap) (*outputs, error) {
	values := map[string]any{}
	for name, output := range untyped {
		values[name] = output.Value
	}
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	result := new(outputs)
	return result, json.Unmarshal(encoded, result)
}
