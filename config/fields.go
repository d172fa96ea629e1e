package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// setting is a struct field that a stack file can set.
type setting struct {
	reflect.StructField
	name string
}

// settingsOf lists a struct's settings, those of embedded structs included.
func settingsOf(t reflect.Type) []setting {
	var settings []setting
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && name != "" && name != "-" {
			settings = append(settings, setting{field, name})
		}
	}
	return settings
}

func (s setting) required() bool { return s.Tag.Get("required") == "true" }

func (s setting) choices() []string {
	return strings.FieldsFunc(s.Tag.Get("enum"), func(r rune) bool { return r == ',' })
}

// checkTags enforces the `required` and `enum` tags at every depth.
func checkTags(at key, v reflect.Value) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Struct:
		for _, s := range settingsOf(v.Type()) {
			checkSetting(at.field(s.name), s, v.FieldByIndex(s.Index))
		}
	case reflect.Slice:
		for i := range v.Len() {
			checkTags(at.index(i), v.Index(i))
		}
	case reflect.Map:
		entries := map[string]reflect.Value{}
		for name, value := range v.Seq2() {
			entries[name.String()] = value
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			checkTags(at.field(name), entries[name])
		}
	default:
	}
}

func checkSetting(at key, s setting, v reflect.Value) {
	if v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 {
		if s.required() {
			at.fail(nil, "this key is required", strings.TrimSuffix("set it to one of "+strings.Join(s.choices(), ", "), " to one of "))
		}
		return // an absent section has no required keys
	}
	choices := s.choices()
	check := func(at key, value string) {
		if !slices.Contains(choices, value) {
			at.failChoice(value, "this is not one of "+strings.Join(choices, ", "), choices)
		}
	}
	switch {
	case len(choices) == 0:
		checkTags(at, v)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			check(at.index(i), v.Index(i).String())
		}
	default:
		check(at, reflect.Indirect(v).String())
	}
}

// valueOr is the default for a setting whose zero value is a real choice.
func valueOr[T any](setting *T, fallback T) T {
	if setting == nil {
		return fallback
	}
	return *setting
}
