package components_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/components"
	"github.com/gkegpu/gkegpu/config"
)

// settingPaths lists the keys at and below a type, as in cluster.cpuPools[].name.
func settingPaths(prefix string, t reflect.Type, paths map[string]bool) {
	switch t.Kind() {
	case reflect.Pointer:
		settingPaths(prefix, t.Elem(), paths)
	case reflect.Slice:
		settingPaths(prefix+"[]", t.Elem(), paths)
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				path := strings.TrimPrefix(prefix+"."+strings.TrimPrefix(name, "gkegpu:"), ".")
				paths[path] = true
				settingPaths(path, field.Type, paths)
			}
		}
	default:
	}
}

func TestTheMapFromTerraformNamesOnlyWhatExists(t *testing.T) {
	keys, outputs := map[string]bool{}, map[string]bool{}
	settingPaths("", reflect.TypeFor[config.Stack](), keys)
	for _, exported := range []pulumi.Map{infrastructureOf(t, clusterWith("")).outputs, new(components.WorkloadComponents).Outputs()} {
		for name := range exported {
			outputs[name] = true
		}
	}

	page, err := os.ReadFile("../docs/terraform.md")
	require.NoError(t, err)
	code := regexp.MustCompile("`([^`]+)`")
	var known map[string]bool
	rows := 0
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(line, "|")
		if len(cells) != 5 || strings.HasPrefix(line, "|---") {
			continue
		}
		theirs, ours, notes := strings.TrimSpace(cells[1]), strings.TrimSpace(cells[2]), strings.TrimSpace(cells[3])
		switch ours {
		case "Key":
			known = keys
		case "Stack output":
			known = outputs
		case "derived", "none":
			assert.NotEmpty(t, notes, "%s needs a reason", theirs)
		default:
			rows++
			for name := range strings.SplitSeq(ours, ", ") {
				assert.True(t, known[strings.Trim(name, "`")], "%s maps to %s, which does not exist", theirs, name)
			}
		}
		for _, match := range code.FindAllStringSubmatch(notes, -1) {
			if name := match[1]; strings.Contains(name, ".") {
				assert.True(t, keys[name], "the note on %s names %s, which does not exist", theirs, name)
			}
		}
	}
	assert.Greater(t, rows, 100, "the tables were not read")
}
