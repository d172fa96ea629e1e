package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the generated files in docs/")

// The JSON Schema and the reference page both come from the settings' types and doc comments.
func TestReferenceIsCurrent(t *testing.T) {
	settings := describe(t, fieldComments(t), reflect.TypeFor[Stack]())
	settings.Additional = nil // Pulumi's and the provider's own keys stand beside ours
	file := schema{Dialect: "https://json-schema.org/draft/2020-12/schema", Type: "object", Properties: map[string]*schema{"config": settings}}
	encoded, err := json.MarshalIndent(file, "", "  ")
	require.NoError(t, err)

	for path, want := range map[string]string{"../docs/stack.schema.json": string(encoded) + "\n", "../docs/config.md": referencePage(settings)} {
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		}
		have, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(have), "run make generate")
	}
}

type schema struct {
	Dialect     string             `json:"$schema,omitzero"`
	Description string             `json:"description,omitzero"`
	Type        string             `json:"type,omitzero"`
	Enum        []string           `json:"enum,omitzero"`
	Items       *schema            `json:"items,omitzero"`
	Required    []string           `json:"required,omitzero"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Additional  any                `json:"additionalProperties,omitzero"` // false, or a *schema

	order    []string
	required bool
	secret   bool
}

func describe(t *testing.T, comments map[string]string, typ reflect.Type) *schema {
	switch typ.Kind() {
	case reflect.Pointer:
		return describe(t, comments, typ.Elem())
	case reflect.Slice:
		return &schema{Type: "array", Items: describe(t, comments, typ.Elem())}
	case reflect.Map:
		return &schema{Type: "object", Additional: describe(t, comments, typ.Elem())}
	case reflect.Struct:
		return describeStruct(t, comments, typ)
	case reflect.Interface:
		return &schema{}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Float64:
		return &schema{Type: "number"}
	case reflect.String:
		if typ == reflect.TypeFor[Secret]() {
			return &schema{Type: "object", Required: []string{"secure"}, secret: true}
		}
		return &schema{Type: "string"}
	default:
		return &schema{Type: "integer"}
	}
}

func describeStruct(t *testing.T, comments map[string]string, typ reflect.Type) *schema {
	object := &schema{Type: "object", Properties: map[string]*schema{}, Additional: false}
	for _, s := range settingsOf(typ) {
		owner := typ
		if len(s.Index) > 1 {
			owner = typ.FieldByIndex(s.Index[:len(s.Index)-1]).Type
		}
		property := describe(t, comments, s.Type)
		comment := comments[owner.Name()+"."+s.Name]
		assert.NotEmpty(t, comment, "%s.%s needs a doc comment", owner.Name(), s.Name)
		if rest, ok := strings.CutPrefix(comment, s.Name+" "); ok {
			comment = "`" + s.name + "` " + rest
		}
		property.Description, property.required = comment, s.required()
		if choices := s.choices(); len(choices) > 0 && property.Items != nil {
			property.Items.Enum = choices
		} else if len(choices) > 0 {
			property.Enum = choices
		}
		if s.required() {
			object.Required = append(object.Required, s.name)
		}
		object.Properties[s.name], object.order = property, append(object.order, s.name)
	}
	return object
}

// fieldComments maps Type.Field to its doc comment.
func fieldComments(t *testing.T) map[string]string {
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	comments := map[string]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						comments[spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
					}
				}
			}
		}
	}
	return comments
}

const (
	referenceIntroduction = `# Config reference

Every key of a stack file. This page and [stack.schema.json](stack.schema.json) are generated from the types in ` + "`config/`" + `.
[Stack files](stack-files.md) covers spelling, secrets and limits.
`
	referenceHeader = "\n## %s\n\n| Key | Takes | Meaning |\n|---|---|---|\n"
)

func referencePage(settings *schema) string {
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	fmt.Fprintf(&page, referenceHeader, "Top level")
	for _, name := range settings.order {
		writeRow(&page, name, settings.Properties[name])
	}
	for _, name := range settings.order {
		if section, _ := settings.Properties[name].inner(); len(section.order) > 0 {
			fmt.Fprintf(&page, referenceHeader, name)
			writeRows(&page, "", section)
		}
	}
	return page.String()
}

func writeRows(page *strings.Builder, prefix string, object *schema) {
	for _, name := range object.order {
		writeRow(page, prefix+name, object.Properties[name])
		inner, step := object.Properties[name].inner()
		writeRows(page, prefix+name+step+".", inner)
	}
}

func writeRow(page *strings.Builder, path string, s *schema) {
	takes := s.takes()
	if s.required {
		takes += ", required"
	}
	fmt.Fprintf(page, "| `%s` | %s | %s |\n", path, takes, strings.NewReplacer("|", `\|`, "<", `\<`).Replace(s.Description))
}

// inner is what a list or map holds, and the step that leads there in a key path.
func (s *schema) inner() (*schema, string) {
	if values, ok := s.Additional.(*schema); ok {
		return values, ".*"
	}
	if s.Items != nil {
		return s.Items, "[]"
	}
	return s, ""
}

func (s *schema) takes() string {
	switch inner, step := s.inner(); {
	case step == "[]":
		return "list of " + inner.takes()
	case step != "":
		return "map of " + inner.takes()
	case s.secret:
		return "secret"
	case s.Enum != nil:
		return "`" + strings.Join(s.Enum, "`, `") + "`"
	case s.Type == "":
		return "any value"
	default:
		return s.Type
	}
}
