package manifests_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gkegpu/gkegpu/manifests"
)

const clean = `apiVersion: v1
kind: ConfigMap
metadata:
  name: first
  labels: {team: ml}
data:
  rule: "a --- b"
  certificate: |
    -----BEGIN CERTIFICATE-----
    ---
    -----END CERTIFICATE-----
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: second
  labels: {team: ml}
`

const (
	firstJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "first", "labels": {"team": "ml"}},
	"data": {"rule": "a --- b", "certificate": "-----BEGIN CERTIFICATE-----\n---\n-----END CERTIFICATE-----\n"}}`
	secondJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "second", "labels": {"team": "ml"}}}`
)

func decode(t *testing.T, text string) []manifests.Object {
	t.Helper()
	objects, err := manifests.Decode("test.yaml", []byte(text))
	require.NoError(t, err)
	return objects
}

func contents(objects []manifests.Object) []map[string]any {
	var all []map[string]any
	for _, object := range objects {
		all = append(all, object.Object)
	}
	return all
}

func savedForms(t testing.TB) map[string]string {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	return map[string]string{
		"CRLF":                       strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark":            "\uFEFF" + clean,
		"marked files joined":        "\uFEFF" + strings.Replace(clean, "\n---\n", "\n\uFEFF---\n", 1),
		"UTF-16":                     wide,
		"empty documents":            "---\n---\n" + clean + "---\n\n---\n{}\n---\nnull\n",
		"comment-only documents":     "# licence\n---\n# nothing\n--- # first\n" + clean + "...\n# end\n",
		"no final newline":           strings.TrimSuffix(clean, "\n"),
		"JSON stream with tabs":      "\uFEFF\t" + firstJSON + "\r\n" + secondJSON,
		"JSON array":                 "[" + firstJSON + "," + secondJSON + "]",
		"JSON documents in YAML":     firstJSON + "\n---\n" + secondJSON,
		"List":                       "apiVersion: v1\nkind: List\nmetadata: {resourceVersion: ''}\nitems:\n- " + oneLine(firstJSON) + "\n- " + secondJSON,
		"typed lists inside a list":  `[{"kind": "ConfigMapList", "items": [` + firstJSON + `]}, {"kind": "List", "items": []}, ` + secondJSON + "]",
		"what kubectl get adds":      clean + "  uid: abc\n  resourceVersion: '7'\n  creationTimestamp: null\nstatus: {}\n",
		"anchors, aliases and merge": anchored,
	}
}

const anchored = `
- <<: &kind {apiVersion: v1, kind: ConfigMap}
  metadata: &metadata {name: first, labels: {team: ml}}
  data: {rule: a --- b, certificate: "-----BEGIN CERTIFICATE-----\n---\n-----END CERTIFICATE-----\n"}
- <<: [*kind]
  metadata: {name: second, <<: *metadata}
`

func oneLine(text string) string { return strings.ReplaceAll(text, "\n\t", " ") }

func TestFilesAsPeopleSaveThemGiveTheSameObjects(t *testing.T) {
	want := contents(decode(t, clean))
	require.Len(t, want, 2)
	for name, text := range savedForms(t) {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, contents(decode(t, text))) })
	}
}

func TestScalarsAreReadAsKubectlReadsThem(t *testing.T) {
	object := decode(t, `
apiVersion: example.com/v1
kind: Sample
metadata: {name: a, labels: {empty: }}
spec: {mode: 0644, flag: yes, quoted: "yes", day: 2027-06-01, large: 9007199254740993, half: 0.5, on: key, 80: port}`)[0]
	assert.Equal(t, map[string]any{
		"mode": int64(420), "flag": true, "quoted": "yes", "day": "2027-06-01", "large": int64(9007199254740993), "half": 0.5, "on": "key", "80": "port",
	}, object.Object["spec"])
	assert.Equal(t, map[string]string{"empty": ""}, object.GetLabels())
}

func TestABrokenFileIsPlacedByDocumentAndLine(t *testing.T) {
	const (
		before = "# comment\n---\n" + secondJSON + "\n---\n" // the second document starts on line 5
		secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
	)
	for name, c := range map[string]struct {
		text string
		line int
		why  string
	}{
		"indentation":        {"a:\n  b: 1\n   c: 2", 7, "not valid YAML"},
		"tab":                {"a:\n\tb: 1", 6, "not valid YAML"},
		"repeated key":       {"kind: A\nmetadata: {}\nkind: B", 7, `"kind" is there twice`},
		"no kind":            {"apiVersion: v1\nmetadata: {name: a}", 5, "kind is missing"},
		"generated name":     {"apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}", 7, "metadata.name is missing"},
		"bad version":        {"kind: A\napiVersion: a/b/c\nmetadata: {name: a}", 6, "not an API version"},
		"text":               {"just words", 5, "not a Kubernetes object"},
		"item of a list":     {"- " + secondJSON + "\n- kind: A", 6, "apiVersion is missing"},
		"unfilled template":  {"metadata:\n  name: {{ .name }}", 6, ".tmpl"},
		"kustomization":      {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", 5, "kustomize build"},
		"number as label":    {"apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels:\n    version: 1.10", 10, "metadata.labels.version is not text"},
		"infinity":           {"a:\n  b: .inf", 6, "JSON cannot hold"},
		"control character":  {"a: 1\nb: \x00", 6, "control character"},
		"Latin-1":            {"a: 1\nb: caf\xe9", 6, "not UTF-8"},
		"number in a Secret": {secret + "stringData:\n  pin: 31337", 9, "stringData.pin is not text"},
		"plain Secret data":  {secret + "data:\n  pin: 31337!", 9, "data.pin is not base64"},
		"password as alias":  {secret + "stringData:\n  pin: *31337", 9, "alias has no anchor"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := manifests.Decode("test.yaml", []byte(before+c.text))
			var problem *manifests.Error
			require.ErrorAs(t, err, &problem)
			assert.Equal(t, manifests.Place{File: "test.yaml", Document: 2, Line: c.line}, problem.Place)
			assert.Contains(t, problem.Error(), c.why)
			assert.NotContains(t, problem.Error(), "31337")
		})
	}
}

func TestJSONMistakesArePlaced(t *testing.T) {
	_, err := manifests.Decode("a.json", []byte(secondJSON+"\n\n"+`{"kind": "A", "kind": "B"}`))
	assert.ErrorContains(t, err, `a.json:3 (document 2): duplicate field "kind"`)
}

func TestAnExportedSecretLosesItsSecondCopy(t *testing.T) {
	object := decode(t, `{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: payload}}}`)[0]
	assert.Empty(t, object.GetAnnotations())
}

func aliasBomb(seed string) string {
	text := "a0: &a0 " + seed + "\n"
	for i := range 30 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ text, why string }{
		"size":             {strings.Repeat("#", manifests.MaxBytes+1), "more than the 16 MiB"},
		"many aliases":     {aliasBomb("[]"), "aliases expand to more than the 16 MiB"},
		"long aliases":     {aliasBomb(strings.Repeat("x", 1<<20)), "aliases expand to more than the 16 MiB"},
		"alias in itself":  {"a: &a [*a]", "nested more than 200"},
		"depth":            {"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested more than 200"},
		"depth in JSON":    {strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested more than 200"},
		"too many objects": {strings.Repeat(secondJSON, manifests.MaxObjects+1), "may have 20000 objects"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := manifests.Decode("test.yaml", []byte(c.text))
			assert.ErrorContains(t, err, c.why)
		})
	}
}

// FuzzLoad holds the loader to this: any text gives a placed problem, or objects that can be checked and
// ordered, and that come back unchanged from their JSON.
func FuzzLoad(f *testing.F) {
	for _, text := range savedForms(f) {
		f.Add(text, uint8(0))
	}
	f.Add(operator, uint8(0))
	f.Add("{{ range .list }}---\n"+secondJSON+"\n{{ end }}", uint8(1))
	f.Add("%{ for i in list }---\n"+secondJSON+"\n%{ endfor }", uint8(2))
	dialects := []manifests.Dialect{"", manifests.GoTemplate, manifests.TerraformTemplate}
	f.Fuzz(func(t *testing.T, text string, dialect uint8) {
		file := manifests.File{Name: "fuzz", Text: []byte(text), Dialect: dialects[int(dialect)%len(dialects)]}
		objects, problems := manifests.Load([]manifests.File{file}, map[string]any{"list": []any{"a", int64(1)}})
		for _, problem := range problems {
			require.Equal(t, "fuzz", problem.File)
			require.NotEmpty(t, problem.Fix)
		}
		for i := range objects {
			_ = objects[i].Validate()
			objects[i].RespellQuantities()
			encoded, err := objects[i].MarshalJSON()
			require.NoError(t, err)
			again, err := decode(t, string(encoded))[0].MarshalJSON()
			require.NoError(t, err)
			require.JSONEq(t, string(encoded), string(again))
		}
		objects, _ = manifests.Unite(objects)
		if steps, err := manifests.Order(manifests.Set{Objects: objects}, manifests.Set{}); err == nil {
			require.Len(t, steps, len(objects))
		}
	})
}
