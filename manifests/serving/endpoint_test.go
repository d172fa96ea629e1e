package serving_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/manifests/serving"
)

func TestEndpoint(t *testing.T) {
	assert.Equal(t, "http://10.0.0.9", serving.Gateway{}.Endpoint("10.0.0.9"))
	assert.Equal(t, "https://10.0.0.9", serving.Gateway{TLSSecret: true}.Endpoint("10.0.0.9"))
	assert.Equal(t, "https://llm.example.com", serving.Gateway{Certificates: "llm", Hostname: "llm.example.com"}.Endpoint("10.0.0.9"))
}

func TestCurlLineWorksAsPasted(t *testing.T) {
	const awkward = `it's "$(echo x)" \ ` + "`y`"
	type request struct{ host, path, key, body string }
	requests := make(chan request, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r.Host, r.URL.Path, r.Header.Get("Authorization"), string(body)}
	}))
	defer server.Close()
	address := server.Listener.Addr().String()

	// A pulumi that answers with its arguments, so that the header shows how it was called.
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "pulumi"), []byte("#!/bin/sh\nprintf '<%s>' \"$@\"\n"), 0o700))

	for hostname, host := range map[string]string{"": address, "llm.localhost": "llm.localhost"} {
		line, err := serving.Gateway{Hostname: hostname}.Curl(address, awkward, awkward)
		require.NoError(t, err)
		shell := exec.CommandContext(t.Context(), "sh", "-c", line)
		shell.Env = []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s\n%s", line, output)

		got := <-requests
		assert.Equal(t, host, got.host)
		assert.Equal(t, "/v1/chat/completions", got.path)
		assert.Equal(t, "Bearer <stack><output><apiKey><--show-secrets><--stack><"+awkward+">", got.key)
		var body struct {
			Model       string
			Temperature float64
		}
		require.NoError(t, json.Unmarshal([]byte(got.body), &body))
		assert.Equal(t, awkward, body.Model)
		assert.Positive(t, body.Temperature)
	}
}
