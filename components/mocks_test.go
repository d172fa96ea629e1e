package components_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

// registration is one resource as the program sent it to the engine.
type registration struct {
	*pulumirpc.RegisterResourceRequest
	Inputs resource.PropertyMap
}

// input returns the value at a path such as nodeConfig.taints[0].key, or nil.
func (r registration) input(path string) any {
	parsed, err := resource.ParsePropertyPath(path)
	if err != nil {
		panic(err)
	}
	if value, ok := parsed.Get(resource.NewProperty(r.Inputs)); ok {
		return value.Mappable()
	}
	return nil
}

// engine records what a program registers under Pulumi's mocks.
type engine struct {
	// outputs, if set, adds to a resource's outputs, which are otherwise its inputs.
	outputs func(pulumi.MockResourceArgs, resource.PropertyMap)
	// call, if set, answers look-ups.
	call func(pulumi.MockCallArgs) (resource.PropertyMap, error)

	mu         sync.Mutex
	registered []registration
}

func (e *engine) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if args.RegisterRPC != nil {
		e.registered = append(e.registered, registration{args.RegisterRPC, args.Inputs})
	}
	outputs := args.Inputs.Copy()
	if e.outputs != nil {
		e.outputs(args, outputs)
	}
	return args.Name + "-id", outputs, nil
}

func (e *engine) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	if e.call == nil {
		return resource.PropertyMap{}, nil
	}
	return e.call(args)
}

func (e *engine) run(program pulumi.RunFunc) error {
	return pulumi.RunErr(program, pulumi.WithMocks("gkegpu", "test", e))
}

// all returns the resources whose type token ends in suffix, such as ":NodePool", by name.
func (e *engine) all(suffix string) []registration {
	var found []registration
	for _, r := range e.registered {
		if strings.HasSuffix(r.Type, suffix) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b registration) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// one returns the only resource of that type whose name holds part.
func (e *engine) one(t *testing.T, suffix, part string) registration {
	t.Helper()
	found := slices.DeleteFunc(e.all(suffix), func(r registration) bool { return !strings.Contains(r.Name, part) })
	require.Len(t, found, 1, "resources of type %s with %q in their name", suffix, part)
	return found[0]
}

// waitsFor tells whether r starts only after other, through any chain of dependencies and parents.
func (e *engine) waitsFor(r, other registration) bool {
	seen := map[string]bool{}
	for queue := []registration{r}; len(queue) > 0; queue = queue[1:] {
		for _, urn := range append(slices.Clone(queue[0].Dependencies), queue[0].Parent) {
			i := slices.IndexFunc(e.registered, func(candidate registration) bool { return candidate.is(urn) })
			if i < 0 || seen[urn] {
				continue
			}
			if other.is(urn) {
				return true
			}
			seen[urn], queue = true, append(queue, e.registered[i])
		}
	}
	return false
}

func (r registration) is(urn string) bool { return strings.HasSuffix(urn, r.Type+"::"+r.Name) }

// planFrom resolves a stack named test from its top-level keys, written at the left margin.
// The project and region are added.
func planFrom(t *testing.T, settings string) *config.Plan {
	t.Helper()
	settings = "\ngcp:project: test-project\ngcp:region: us-central1\n" + settings
	stack, err := config.Parse("Pulumi.test.yaml", []byte("config:"+strings.ReplaceAll(settings, "\n", "\n  ")))
	require.NoError(t, err)
	plan, err := stack.Resolve()
	require.NoError(t, err)
	return plan
}
