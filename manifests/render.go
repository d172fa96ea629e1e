package manifests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"text/template"
)

// Render fills one of our embedded templates and parses the objects in it. A template writes each
// value as {{ json .Value }}, so that users' text stays text. Files named _*.yaml beside it hold
// shared {{ define }} blocks.
func Render(files fs.FS, name string, data any) ([]Object, error) {
	text, err := fill(files, name, data)
	if err != nil {
		return nil, err
	}
	return Decode(name, text)
}

// RenderValues is Render for a template of Helm values.
func RenderValues(files fs.FS, name string, data any) (map[string]any, error) {
	text, err := fill(files, name, data)
	if err != nil {
		return nil, err
	}
	return DecodeValues(name, text)
}

func fill(files fs.FS, name string, data any) ([]byte, error) {
	shared, err := fs.Glob(files, path.Join(path.Dir(name), "_*.yaml"))
	if err != nil {
		return nil, err
	}
	tmpl, err := template.New(path.Base(name)).Option("missingkey=error").
		Funcs(template.FuncMap{"json": toJSON}).ParseFS(files, append(shared, name)...)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := tmpl.Execute(&text, data); err != nil {
		return nil, fmt.Errorf("rendering %s: %w", name, err)
	}
	return text.Bytes(), nil
}

// notForYAML are the characters that JSON leaves as they are, and YAML refuses or folds.
var notForYAML = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return notForYAML.ReplaceAllStringFunc(string(text), func(char string) string { return fmt.Sprintf(`\u%04x`, []rune(char)[0]) }), err
}
