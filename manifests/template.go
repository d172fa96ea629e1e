package manifests

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"
)

// Dialect is a template language.
type Dialect string

// The languages of users' templates.
const (
	GoTemplate        Dialect = "go"
	TerraformTemplate Dialect = "terraform"
)

// expand gives a file's text, filled in if it is a template.
func (f File) expand(vars map[string]any, room int) ([]byte, *Error) {
	if f.Dialect == "" {
		return f.Text, nil
	}
	text, problem := plainText(f.Name, f.Text)
	switch {
	case problem != nil:
		return nil, problem
	case f.Dialect == TerraformTemplate:
		return expandTerraform(f.Name, text, vars)
	default:
		return expandGo(f.Name, text, vars, room)
	}
}

func undefined(place Place, name string) *Error {
	return place.fail(fmt.Sprintf("the variable %.80q is not defined", name), "add it to the source's vars, or correct its name")
}

var (
	goPosition   = regexp.MustCompile(`^template: :(\d+)(?::\d+)?: (?:executing "" )?`)
	goMissingKey = regexp.MustCompile(`map has no entry for key "(.*)"`)
	errNoRoom    = errors.New("no room")
)

func expandGo(name string, text []byte, vars map[string]any, room int) ([]byte, *Error) {
	filled := boundedBuffer{room: room}
	parsed, err := template.New("").Option("missingkey=error").Funcs(goFunctions()).Parse(string(text))
	if err == nil {
		err = parsed.Execute(&filled, vars)
	}
	if err == nil {
		return filled.text.Bytes(), nil
	}
	place, why := Place{File: name}, err.Error()
	if errors.Is(err, errNoRoom) {
		return nil, place.tooLarge("this template expands to")
	}
	if position := goPosition.FindStringSubmatch(why); position != nil {
		place.Line, _ = strconv.Atoi(position[1])
		why = strings.TrimPrefix(why, position[0])
	}
	if missing := goMissingKey.FindStringSubmatch(why); missing != nil {
		return nil, undefined(place, missing[1])
	}
	return nil, place.fail("the Go template fails: "+why, "correct the template; a literal {{ is written {{ `{{` }}")
}

type boundedBuffer struct {
	text bytes.Buffer
	room int
}

func (b *boundedBuffer) Write(more []byte) (int, error) {
	if b.text.Len()+len(more) > b.room {
		return 0, errNoRoom
	}
	return b.text.Write(more)
}

// goFunctions are the ones that people know from Helm for putting a value into YAML.
func goFunctions() template.FuncMap {
	indent := func(width uint8, text string) string {
		margin := strings.Repeat(" ", int(width))
		return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
	}
	return template.FuncMap{
		"toJson": toJSON,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"quote":   func(value any) (string, error) { return toJSON(fmt.Sprint(value)) },
		"b64enc":  func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		"indent":  indent,
		"nindent": func(width uint8, text string) string { return "\n" + indent(width, text) },
	}
}
