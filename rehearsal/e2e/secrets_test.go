package e2e

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

// planted is the part that every secret in this test has in common.
const planted = "PlantedMarker7f3a9c"

// spellings are the marker itself, and what base64 makes of it at each of the three offsets at
// which it can stand in a longer text.
func spellings(marker string) []string {
	found := []string{marker}
	for offset := range 3 {
		whole := marker[offset:]
		found = append(found, base64.StdEncoding.EncodeToString([]byte(whole[:len(whole)/3*3])))
	}
	return found
}

// leak returns the text around the marker, or nothing.
func leak(text, marker string) string {
	for _, spelling := range spellings(marker) {
		if at := strings.Index(text, spelling); at >= 0 {
			return text[max(0, at-300):min(len(text), at+100)]
		}
	}
	return ""
}

func secretManifest(name, field, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\n%s: {token: %q}\n", name, field, value)
}

func TestPlantedSecretsAppearNowhere(t *testing.T) {
	s := start(t, devStack)
	sources := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(sources, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	plant := func(value string) {
		require.NoError(t, s.SetSecret("gkegpu:huggingFaceToken", "hf_"+value))
		write("own.yaml", secretManifest("plain", "stringData", value)+"---\n"+
			secretManifest("encoded", "data", base64.StdEncoding.EncodeToString([]byte(value))))
		write("bundled.yaml", secretManifest("bundled", "stringData", value))
		write("values.yaml", "token: "+value)
	}
	plant(planted + "-first")
	write("chart/Chart.yaml", "{apiVersion: v2, name: own, version: 1.0.0}")
	write("chart/templates/secret.yaml", secretManifest("charted", "stringData", "{{ .Values.token }}"))
	s.set(t, "gkegpu:workloads.manifests", []map[string]any{
		{"source": filepath.Join(sources, "own.yaml")},
		{"name": "bundle", "source": filepath.Join(sources, "bundled.yaml"), "bundle": true},
	})
	s.set(t, "gkegpu:workloads.charts", []config.Chart{
		{Name: "own", Chart: filepath.Join(sources, "chart"), ValuesFiles: []string{filepath.Join(sources, "values.yaml")}},
	})

	// Whatever an operation prints also goes to the session's log, which is searched at the end.
	seen := map[string]string{}
	s.preview(t, "--diff")
	s.up(t, "--diff")
	generatedKey := s.output(t, "apiKey")

	plant(planted + "-second")
	seen["the preview of a rotation"] = s.pulumi(t, "preview", "--json", "--show-sames")
	s.up(t, "--diff")
	seen["the events of a rotation"] = readFile(t, filepath.Join(s.Dir, "events.json"))
	s.refresh(t, "--diff")
	seen["the outputs"] = s.pulumi(t, "stack", "output", "--json")
	seen["the config"] = s.pulumi(t, "config", "--json")
	seen["the state"] = s.pulumi(t, "stack", "export")
	seen["the rest of the cluster"] = s.kubectl(t, "get", "all,configmaps,events", "--all-namespaces", "--output", "json")

	for _, name := range []string{"plain", "encoded", "bundled", "charted"} {
		assert.NotEmpty(t, leak(s.kubectl(t, "get", "secret", name, "--output", "json"), planted+"-second"), "the Secret %s lacks its value", name)
	}
	assert.NotEmpty(t, leak(s.kubectl(t, "get", "secrets", "--namespace", "inference", "--output", "json"), "hf_"+planted+"-second"))

	for mistake, text := range map[string]string{
		"broken YAML":          "apiVersion: v1\nkind: Secret\nstringData:\n  token: " + planted + ": [\n",
		"data that is no text": "apiVersion: v1\nkind: Secret\nmetadata: {name: plain}\nstringData: {token: [" + planted + "]}\n",
		"data not in base64":   secretManifest("plain", "data", planted+"!"),
		"a refused Secret":     secretManifest("refused", "stringData", planted) + "type: kubernetes.io/tls\n",
	} {
		write("own.yaml", text)
		_, err := s.Up(step(t), "--diff")
		require.Error(t, err, mistake)
	}

	require.NoError(t, filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && path == filepath.Join(s.Dir, "cluster"):
			return fs.SkipDir // etcd, and the volumes of pods
		case err == nil && entry.Type().IsRegular():
			seen[path] = readFile(t, path)
		}
		return err
	}))
	require.Contains(t, seen, filepath.Join(s.Dir, "pulumi.log"))
	for where, text := range seen {
		assert.Empty(t, leak(text, planted), where)
		assert.Empty(t, leak(text, generatedKey), where)
	}
}
