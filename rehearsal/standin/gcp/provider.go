package gcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
)

// autoNamedKey records in a resource's inputs that the plugin chose its name.
const autoNamedKey = "__autoNamed"

// provider is one instance of the gcp plugin.
type provider struct {
	bridge.Server
	cloud  *Cloud
	config bridge.Properties
}

// ProviderServer returns a new instance of the gcp plugin at a version. Each instance keeps its own
// provider configuration.
func (c *Cloud) ProviderServer(version string) pulumirpc.ResourceProviderServer {
	return &provider{Server: bridge.Server{Version: strings.TrimPrefix(version, "v")}, cloud: c}
}

// old reports whether this is the v7 plugin, which lacks some fields and reads others back changed.
func (p *provider) old() bool { return strings.HasPrefix(p.Version, "7.") }

func (p *provider) Configure(ctx context.Context, request *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	p.config = request.GetArgs().AsMap()
	return p.Server.Configure(ctx, request)
}

// withConfig fills the keys that inputs leave out from the provider's configuration.
func (p *provider) withConfig(inputs bridge.Properties, keys []string) bridge.Properties {
	for _, key := range keys {
		if inputs[key] == nil && p.config[key] != nil {
			inputs = bridge.With(inputs, key, p.config[key])
		}
	}
	return inputs
}

func typeOf(urn string) string { return string(resource.URN(urn).Type()) }

func (p *provider) Check(_ context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	kind, err := kindOf(typeOf(request.GetUrn()))
	if err != nil {
		return nil, err
	}
	inputs := p.withConfig(bridge.Merge(kind.defaults, request.GetNews().AsMap()), kind.fromConfig)
	if kind.named && inputs["name"] == nil {
		inputs[autoNamedKey] = true
		if inputs["name"] = request.GetOlds().AsMap()["name"]; inputs["name"] == nil {
			prefix := resource.URN(request.GetUrn()).Name() + "-"
			if inputs["name"], err = resource.NewUniqueName(request.GetRandomSeed(), prefix, 7, 0, nil); err != nil {
				return nil, err
			}
		}
	}
	response := &pulumirpc.CheckResponse{}
	fail := func(path, reason string) {
		response.Failures = append(response.Failures, &pulumirpc.CheckFailure{Property: path, Reason: reason})
	}
	for _, key := range slices.Concat(kind.fromConfig, kind.required) {
		if inputs[key] == nil {
			fail(key, "Missing required argument")
		}
	}
	for _, path := range kind.afterV7 {
		if p.old() && bridge.Get(inputs, path) != nil {
			fail(path, "Invalid or unknown key: version "+p.Version+" of the plugin lacks it")
		}
	}
	for path, value := range kind.valuesAfterV7 {
		if p.old() && bridge.Get(inputs, path) == value {
			fail(path, fmt.Sprintf("version %s of the plugin does not accept %s", p.Version, value))
		}
	}
	response.Inputs, err = bridge.Encode(inputs)
	return response, err
}

func (p *provider) Diff(_ context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	kind, err := kindOf(typeOf(request.GetUrn()))
	if err != nil {
		return nil, err
	}
	olds, news := request.GetOldInputs().AsMap(), request.GetNews().AsMap()
	for _, path := range kind.drifting {
		olds = bridge.With(olds, path, bridge.Get(request.GetOlds().AsMap(), path))
	}
	ignored := append([]string{autoNamedKey}, request.GetIgnoreChanges()...)
	for _, path := range kind.keptWhenUnset {
		if bridge.Get(news, path) == nil {
			ignored = append(ignored, path)
		}
	}
	changes := slices.DeleteFunc(bridge.Changes(olds, news), func(change bridge.Change) bool { return change.Under(ignored...) })
	response := bridge.DiffResponse(changes, kind.replaces)
	// Two resources cannot share a name, so the real plugin deletes first when the user chose it.
	response.DeleteBeforeReplace = len(response.GetReplaces()) > 0 && kind.named && news[autoNamedKey] == nil
	return response, nil
}

func (p *provider) Create(_ context.Context, request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if !request.GetPreview() {
		id, outputs, err := p.put(Create, request.GetUrn(), request.GetProperties())
		return &pulumirpc.CreateResponse{Id: id, Properties: outputs}, err
	}
	kind, err := kindOf(typeOf(request.GetUrn()))
	if err != nil {
		return nil, err
	}
	outputs, err := bridge.Encode(bridge.Merge(bridge.Unknowns(kind.spec().computed()), request.GetProperties().AsMap()))
	return &pulumirpc.CreateResponse{Properties: outputs}, err
}

func (p *provider) Update(_ context.Context, request *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	if !request.GetPreview() {
		_, outputs, err := p.put(Update, request.GetUrn(), request.GetNews())
		return &pulumirpc.UpdateResponse{Properties: outputs}, err
	}
	_, current := p.cloud.read(request.GetId(), p.old())
	outputs, err := bridge.Encode(bridge.Merge(current, request.GetNews().AsMap()))
	return &pulumirpc.UpdateResponse{Properties: outputs}, err
}

func (p *provider) put(verb Verb, urn string, inputs *structpb.Struct) (string, *structpb.Struct, error) {
	id, failure := p.cloud.put(verb, Resource{URN: urn, Type: typeOf(urn), Inputs: inputs.AsMap()})
	if failure != nil && !errors.As(failure, &incompleteError{}) {
		return "", nil, failure
	}
	_, current := p.cloud.read(id, p.old())
	outputs, err := bridge.Encode(current)
	if err != nil || failure == nil {
		return id, outputs, err
	}
	// The engine records the resource, and updates it on the next run.
	return id, outputs, rpcerror.WithDetails(rpcerror.New(codes.Unknown, failure.Error()),
		&pulumirpc.ErrorResourceInitFailed{Id: id, Properties: outputs, Inputs: inputs, Reasons: []string{failure.Error()}})
}

func (p *provider) Read(_ context.Context, request *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	inputs, outputs := p.cloud.read(request.GetId(), p.old())
	if inputs == nil {
		return &pulumirpc.ReadResponse{}, nil
	}
	encodedInputs, inputsErr := bridge.Encode(inputs)
	encodedOutputs, outputsErr := bridge.Encode(outputs)
	return &pulumirpc.ReadResponse{Id: request.GetId(), Inputs: encodedInputs, Properties: encodedOutputs}, errors.Join(inputsErr, outputsErr)
}

func (p *provider) Delete(_ context.Context, request *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, p.cloud.remove(request.GetId())
}

func (p *provider) Invoke(_ context.Context, request *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	var args query
	if err := bridge.Convert(p.withConfig(request.GetArgs().AsMap(), []string{"project", "region"}), &args); err != nil {
		return nil, err
	}
	found, err := p.cloud.lookUp(request.GetTok(), args)
	if err != nil {
		return nil, err
	}
	result, err := bridge.Encode(found)
	return &pulumirpc.InvokeResponse{Return: result}, err
}
