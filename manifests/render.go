package manifests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"text/template"
)

// Render fills one of our embedded templates and parses the objects in it. A template writes each
// value as {{ json .Value }}, so that users' text stays text. Files named _*.yaml beside it hold
// shared {{ define }} blocks.
func Render(files fs.FS, name string, data any) ([]Object, error) {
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
	return Decode(name, text.Bytes())
}

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}
