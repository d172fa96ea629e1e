package oracle

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/rehearsal/internal/seeds"
	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gcp"
)

// editsPerStack is how many edits of each stack check must accept.
const editsPerStack = 60

// Each stack is a shipped one after a long series of random edits, of which only those that check
// accepts are kept. The edits follow the config types, so a new key is covered as it is added.
func TestWhatCheckAcceptsRegistersAndPassesTheOracles(t *testing.T) {
	var draw editor
	text, err := os.ReadFile("rehearsal/oracle/testdata/samples.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(text, &draw))
	starts := slices.DeleteFunc(session.ShippedStacks(), func(stackFile string) bool {
		world, err := gcp.LoadWorld(stackFile)
		require.NoError(t, err)
		return len(world.Networks) > 0 // an edit would contradict them
	})

	seeds.Each(t, 12, func(t *testing.T, source *rand.Rand) {
		draw.Rand = source
		text, err := os.ReadFile(pick(source, starts))
		require.NoError(t, err)
		var file struct{ Config any }
		require.NoError(t, yaml.Unmarshal(text, &file))

		stackFile := filepath.Join(t.TempDir(), "Pulumi."+session.StackName+".yaml")
		accepted := 0
		for attempt := 0; accepted < editsPerStack; attempt++ {
			require.Less(t, attempt, 50*editsPerStack, "check accepts almost nothing")
			edited := draw.edit(file.Config, reflect.TypeFor[config.Stack](), "", "")
			if !reflect.DeepEqual(edited, file.Config) && accepts(t, stackFile, edited) {
				file.Config, accepted = edited, accepted+1
			}
		}
		text, err = os.ReadFile(stackFile)
		require.NoError(t, err)
		t.Cleanup(func() {
			if t.Failed() {
				t.Logf("the stack:\n%s", text)
			}
		})
		passes(t, stackFile)
	})
}

func accepts(t *testing.T, stackFile string, settings any) bool {
	text, err := yaml.Marshal(map[string]any{"config": settings})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(stackFile, text, 0o600))
	stack, err := config.ReadFile(stackFile)
	if err == nil {
		_, err = stack.Resolve()
	}
	return err == nil
}

func pick[T any](source *rand.Rand, choices []T) T { return choices[source.IntN(len(choices))] }

// editor makes random edits from the samples in testdata.
type editor struct {
	*rand.Rand `json:"-"`
	// Untouched keys are never edited.
	Untouched []string
	// Values holds likely values by key, and Other those for any key of a type.
	Values, Other map[string][]any
}

// edit returns a copy of the value of a key, changed somewhere.
func (e editor) edit(value any, shape reflect.Type, key, enum string) any {
	if samples := e.Values[key]; samples != nil && (value == nil || isScalar(shape) || e.IntN(4) == 0) && e.IntN(8) > 0 {
		return pick(e.Rand, samples)
	}
	switch shape.Kind() {
	case reflect.Pointer:
		return e.edit(value, shape.Elem(), "", enum)
	case reflect.Struct:
		return e.editSection(value, shape)
	case reflect.Slice:
		items, _ := value.([]any)
		items = slices.Clone(items)
		if len(items) == 0 || e.IntN(4) == 0 {
			return append(items, e.edit(nil, shape.Elem(), key+"[]", enum))
		}
		at := e.IntN(len(items))
		items[at] = e.edit(items[at], shape.Elem(), key+"[]", enum)
		return items
	case reflect.Map:
		return map[string]any{pick(e.Rand, e.Other["string"]).(string): e.edit(nil, shape.Elem(), "", "")}
	case reflect.Bool:
		return e.IntN(2) == 0
	case reflect.Int, reflect.Float64:
		return pick(e.Rand, e.Other["number"])
	}
	if enum != "" {
		return pick(e.Rand, strings.Split(enum, ","))
	}
	return pick(e.Rand, e.Other["string"])
}

// editSection changes one or two keys, because some make sense only together.
func (e editor) editSection(value any, shape reflect.Type) any {
	section := map[string]any{}
	if old, ok := value.(map[string]any); ok {
		maps.Copy(section, old)
	}
	var weighted []reflect.StructField
	for _, field := range e.fields(shape) {
		weighted = append(weighted, slices.Repeat([]reflect.StructField{field}, e.weight(field.Type))...)
		if key := keyOf(field); field.Tag.Get("required") != "" && section[key] == nil {
			section[key] = e.edit(nil, field.Type, key, field.Tag.Get("enum"))
		}
	}
	for range 1 + e.IntN(4)/3 {
		field := pick(e.Rand, weighted)
		if key := keyOf(field); section[key] != nil && isScalar(field.Type) && e.IntN(4) == 0 {
			delete(section, key)
		} else {
			section[key] = e.edit(section[key], field.Type, key, field.Tag.Get("enum"))
		}
	}
	return section
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

func (e editor) fields(shape reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(shape), func(field reflect.StructField) bool {
		key := keyOf(field)
		return key == "" || key == "-" || slices.Contains(e.Untouched, key) || field.Type == reflect.TypeFor[config.Secret]()
	})
}

func isScalar(shape reflect.Type) bool {
	if shape.Kind() == reflect.Pointer {
		shape = shape.Elem()
	}
	return !slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Map}, shape.Kind())
}

// weight gives a section as many chances as it has keys.
func (e editor) weight(shape reflect.Type) int {
	switch shape.Kind() {
	case reflect.Pointer, reflect.Slice:
		return e.weight(shape.Elem())
	case reflect.Struct:
		return len(e.fields(shape))
	}
	return 1
}
