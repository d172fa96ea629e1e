package gateway

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestTheMostSpecificRuleTakesARequest(t *testing.T) {
	var rules []rule
	for name, match := range map[string]string{
		"prefix": `{path: {type: PathPrefix, value: /v1}}`,
		"header": `{path: {type: PathPrefix, value: /v1}, headers: [{name: x-model, value: chat}]}`,
		"longer": `{path: {type: PathPrefix, value: /v1/chat/}}`,
		"exact":  `{path: {type: Exact, value: /v1}, method: GET}`,
	} {
		r := rule{backends: []weighted{{&backend{name: "drained"}, 0}, {&backend{name: name}, 1}}}
		require.NoError(t, yaml.UnmarshalStrict([]byte(match), &r.match))
		rules = append(rules, r)
	}
	slices.SortStableFunc(rules, byPrecedence)

	for _, c := range []struct{ method, path, model, want string }{
		{http.MethodGet, "/v1", "chat", "exact"},
		{http.MethodPost, "/v1", "", "prefix"},
		{http.MethodPost, "/v1/completions", "chat", "header"},
		{http.MethodPost, "/v1/completions", "Chat", "prefix"},
		{http.MethodPost, "/v1/chat", "chat", "longer"},
		{http.MethodPost, "/v1/chatter", "", "prefix"},
		{http.MethodPost, "/v1beta", "", ""},
	} {
		request := httptest.NewRequest(c.method, c.path, nil)
		request.Header.Set("X-Model", c.model)
		got := ""
		if i := slices.IndexFunc(rules, func(r rule) bool { return r.matches(request) }); i >= 0 {
			got = rules[i].choose().name
		}
		assert.Equal(t, c.want, got, "%+v", c)
	}
}

func TestFilters(t *testing.T) {
	var r rule
	require.NoError(t, yaml.UnmarshalStrict([]byte(`[
		{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: a, value: set}], add: [{name: a, value: added}], remove: [b]}},
		{type: RequestRedirect, requestRedirect: {scheme: https, statusCode: 301}}]`), &r.filters))
	request, response := httptest.NewRequest(http.MethodGet, "/v1?q=1", nil), httptest.NewRecorder()
	request.Header = http.Header{"A": {"sent"}, "B": {"sent"}}

	assert.True(t, r.filter(response, request))
	assert.Equal(t, http.Header{"A": {"set", "added"}}, request.Header)
	assert.Equal(t, http.StatusMovedPermanently, response.Code)
	assert.Equal(t, "https://example.com/v1?q=1", response.Header().Get("Location"))
}
