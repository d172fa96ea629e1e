package session

import (
	"crypto/tls"
	"os"
	"testing"

	pulumiconfig "github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// loaded is a session with a stack file and nothing else. Its cipher is Base64.
func loaded(t *testing.T, text string) *Session {
	t.Helper()
	s := &Session{Dir: t.TempDir(), crypter: func() (pulumiconfig.Crypter, error) { return pulumiconfig.Base64Crypter, nil }}
	require.NoError(t, os.WriteFile(s.ConfigFile(), []byte("encryptionsalt: ours"), 0o600))
	require.NoError(t, s.Load(text))
	return s
}

func fileOf(t *testing.T, s *Session) string {
	t.Helper()
	text, err := os.ReadFile(s.ConfigFile())
	require.NoError(t, err)
	return string(text)
}

func TestLoadReplacesPlaceholdersAndDropsTheUsersSecretsProvider(t *testing.T) {
	s := loaded(t, `
secretsprovider: gcpkms://projects/real/keys/key
encryptedkey: theirs
config:
  gcp:project: your-project-id
  gkegpu:cluster: {authorizedNetworks: [10.0.0.0/8, YOUR_IP/32]}
  gkegpu:weights: gs://your-project-id-weights
`)
	assert.YAMLEq(t, `
encryptionsalt: ours
config:
  gcp:project: rehearsal-project
  gkegpu:cluster: {authorizedNetworks: [10.0.0.0/8, 203.0.113.7/32]}
  gkegpu:weights: gs://rehearsal-project-weights
`, fileOf(t, s))
}

func TestLoadKeepsValuesAsTheyWereWritten(t *testing.T) {
	const settings = `gkegpu:cluster: {freezeUntil: 2027-06-01, version: 1.30, id: 007, answer: yes, quoted: "1"}`
	assert.Contains(t, fileOf(t, loaded(t, "config:\n  "+settings)), settings)
}

func TestLoadPointsOurChartsAtThisMachine(t *testing.T) {
	s := loaded(t, "")
	s.Tools = tools.Set{Charts: map[string]string{"kueue": "/real/kueue"}}
	s.StandInCharts = map[string]string{"istio.base": "/stand-in/base"}
	require.NoError(t, s.Load(`config: {"gkegpu:chartSources": {kueue: "oci://mirror/kueue"}}`))
	assert.YAMLEq(t, `{encryptionsalt: ours, config: {"gkegpu:chartSources": {kueue: /real/kueue, istio.base: /stand-in/base}}}`, fileOf(t, s))
}

func TestSecretsGetDummyValues(t *testing.T) {
	s := loaded(t, `
config:
  gkegpu:huggingFaceToken: {secure: theirs}
  gkegpu:tlsCertificate: {secure: theirs}
  gkegpu:tlsKey: {secure: theirs}
  other:nested: [{password: {secure: theirs}}]
`)
	require.NotContains(t, fileOf(t, s), "theirs")
	var file struct{ Config pulumiconfig.Map }
	require.NoError(t, yaml.Unmarshal([]byte(fileOf(t, s)), &file))
	values, err := file.Config.Decrypt(pulumiconfig.Base64Crypter)
	require.NoError(t, err)
	value := func(key string) string { return values[pulumiconfig.MustParseKey(key)] }

	assert.Equal(t, "rehearsal-dummy-huggingfacetoken", value("gkegpu:huggingFaceToken"))
	assert.JSONEq(t, `[{"password": "rehearsal-dummy-password"}]`, value("other:nested"))
	_, err = tls.X509KeyPair([]byte(value("gkegpu:tlsCertificate")), []byte(value("gkegpu:tlsKey")))
	assert.NoError(t, err)
}

func TestEdits(t *testing.T) {
	const before = `config: {"gkegpu:gpuPools": [&a {name: a, deletionProtection: true}, {name: b}, *a]}`
	for name, c := range map[string]struct {
		edit        func(*Session) error
		want, fails string
	}{
		"set makes the maps on its way": {
			edit: func(s *Session) error { return s.Set("gkegpu:gpuPools[1].labels.id", "007") },
			want: `{"gkegpu:gpuPools": [{name: a, deletionProtection: true}, {name: b, labels: {id: "007"}}, {name: a, deletionProtection: true}]}`,
		},
		"set through an alias leaves the original": {
			edit: func(s *Session) error { return s.Set("gkegpu:gpuPools[2].name", "c") },
			want: `{"gkegpu:gpuPools": [{name: a, deletionProtection: true}, {name: b}, {name: c, deletionProtection: true}]}`,
		},
		"set keeps text that begins with an empty line": {
			edit: func(s *Session) error {
				return s.Set("gkegpu:gpuPools", []map[string]string{{"content": "\n  a\nb\n"}})
			},
			want: `{"gkegpu:gpuPools": [{content: "\n  a\nb\n"}]}`,
		},
		"set appends": {
			edit: func(s *Session) error { return s.Set("gkegpu:gpuPools[3]", map[string]int{"nodes": 2}) },
			want: `{"gkegpu:gpuPools": [{name: a, deletionProtection: true}, {name: b}, {name: a, deletionProtection: true}, {nodes: 2}]}`,
		},
		"unset removes an item": {
			edit: func(s *Session) error { return s.Unset("gkegpu:gpuPools[1]") },
			want: `{"gkegpu:gpuPools": [{name: a, deletionProtection: true}, {name: a, deletionProtection: true}]}`,
		},
		"unprotect reaches every pool": {
			edit: (*Session).Unprotect,
			want: `{"gkegpu:gpuPools": [{name: a}, {name: b}, {name: a}], "gkegpu:cluster": {deletionProtection: false}}`,
		},
		"set refuses a gap in a list": {
			edit:  func(s *Session) error { return s.Set("gkegpu:gpuPools[5].name", "f") },
			fails: "gkegpu:gpuPools[5].name: there is no list with room for item 5",
		},
		"unset refuses what is not set": {
			edit:  func(s *Session) error { return s.Unset("gkegpu:gpuPools[1].nodes") },
			fails: "gkegpu:gpuPools[1].nodes: it is not set",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := loaded(t, before)
			err := c.edit(s)
			if c.fails != "" {
				assert.EqualError(t, err, c.fails)
				return
			}
			require.NoError(t, err)
			assert.YAMLEq(t, "{encryptionsalt: ours, config: "+c.want+"}", fileOf(t, s))
		})
	}
}
