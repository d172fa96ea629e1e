// Package gcpnext registers the few resources that need a field which pulumi-gcp v7 lacks. It sends
// the v7 arguments, with those fields added, to a newer plugin, and so needs no second SDK.
package gcpnext

import (
	"reflect"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Version is that of the plugin.
const Version = "9.35.1"

const (
	typeNetwork  = "gcp:compute/network:Network"
	typePolicy   = "gcp:compute/resourcePolicy:ResourcePolicy"
	typeNodePool = "gcp:container/nodePool:NodePool"
)

// Component is the parent of the resources.
type Component interface {
	pulumi.Resource
	GetProvider(token string) pulumi.ProviderResource
}

// Plugin registers a component's resources with the newer plugin.
type Plugin struct {
	ctx    *pulumi.Context
	name   string
	parent Component
	choice pulumi.ResourceOption
}

// For prepares the plugin for the component of that name. It registers nothing until it is used.
func For(ctx *pulumi.Context, name string, parent Component) *Plugin {
	return &Plugin{ctx: ctx, name: name, parent: parent}
}

// NewNetwork creates a VPC with a network profile.
func (p *Plugin) NewNetwork(name string, args *compute.NetworkArgs, profile string, opts ...pulumi.ResourceOption) (*compute.Network, error) {
	inputs := fieldsOf(args)
	inputs["networkProfile"] = pulumi.String(profile)
	var network compute.Network
	return &network, p.register(typeNetwork, name, inputs, &network, opts)
}

// NewWorkloadPolicy creates the policy that puts a node pool in one NVLink domain, such as 1x72.
func (p *Plugin) NewWorkloadPolicy(name string, args *compute.ResourcePolicyArgs, topology string, opts ...pulumi.ResourceOption) (*compute.ResourcePolicy, error) {
	inputs := fieldsOf(args)
	inputs["workloadPolicy"] = pulumi.StringMap{"type": pulumi.String("HIGH_THROUGHPUT"), "acceleratorTopology": pulumi.String(topology)}
	var policy compute.ResourcePolicy
	return &policy, p.register(typePolicy, name, inputs, &policy, opts)
}

// NodeConfig is the newer fields of a node pool's nodeConfig. With the zero value, v7 will do.
type NodeConfig struct {
	FlexStart      bool
	MaxRunDuration string
	// HugePages is the number of 2 MiB pages.
	HugePages int
}

// NewNodePool creates a node pool with them. Its nested arguments must be plain values, not outputs.
func (p *Plugin) NewNodePool(name string, args *container.NodePoolArgs, newer NodeConfig, opts ...pulumi.ResourceOption) (*container.NodePool, error) {
	inputs := fieldsOf(args)
	node := open(inputs, "nodeConfig")
	if newer.FlexStart {
		node["flexStart"] = pulumi.Bool(true)
	}
	if newer.MaxRunDuration != "" {
		node["maxRunDuration"] = pulumi.String(newer.MaxRunDuration)
	}
	if newer.HugePages > 0 {
		open(node, "linuxNodeConfig")["hugepagesConfig"] = pulumi.IntMap{"hugepageSize2m": pulumi.Int(newer.HugePages)}
	}
	var pool container.NodePool
	return &pool, p.register(typeNodePool, name, inputs, &pool, opts)
}

func (p *Plugin) register(token, name string, inputs pulumi.Map, resource pulumi.Resource, opts []pulumi.ResourceOption) error {
	if p.choice == nil {
		if err := p.choose(); err != nil {
			return err
		}
	}
	return p.ctx.RegisterResource(token, name, inputs, resource, pulumi.Parent(p.parent), p.choice, pulumi.Composite(opts...))
}

// choose acts as whoever the component's other resources act as. A default provider of any version
// reads the stack's gcp settings. An explicit one would outrank the version, so it gets a twin.
func (p *Plugin) choose() error {
	p.choice = pulumi.Version(Version)
	explicit, ok := p.parent.GetProvider(typeNetwork).(*gcp.Provider)
	if !ok {
		return nil
	}
	twin, err := gcp.NewProvider(p.ctx, p.name+"-gcp", &gcp.ProviderArgs{
		Project: explicit.Project, Region: explicit.Region, Zone: explicit.Zone,
		Credentials: explicit.Credentials, AccessToken: explicit.AccessToken, ImpersonateServiceAccount: explicit.ImpersonateServiceAccount,
		BillingProject: explicit.BillingProject, UniverseDomain: explicit.UniverseDomain,
	}, pulumi.Parent(p.parent), p.choice, pulumi.AdditionalSecretOutputs([]string{"credentials"}))
	p.choice = pulumi.Provider(twin)
	return err
}

// fieldsOf lists the fields that are set in one of the SDK's Args structs, under their wire names.
func fieldsOf(args pulumi.Input) pulumi.Map {
	fields, value := pulumi.Map{}, reflect.Indirect(reflect.ValueOf(args))
	plain := args.ElementType()
	if plain.Kind() == reflect.Pointer {
		plain = plain.Elem()
	}
	for field := range plain.Fields() {
		if input, ok := value.FieldByName(field.Name).Interface().(pulumi.Input); ok {
			fields[field.Tag.Get("pulumi")] = input
		}
	}
	return fields
}

// open makes a nested block into a map that can be added to.
func open(fields pulumi.Map, name string) pulumi.Map {
	block := pulumi.Map{}
	if args, ok := fields[name]; ok {
		block = fieldsOf(args)
	}
	fields[name] = block
	return block
}
