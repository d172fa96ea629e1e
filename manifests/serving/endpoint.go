package serving

import (
	"cmp"
	"encoding/json"

	"github.com/kballard/go-shellquote"
)

// Endpoint is the base URL of a gateway at the given address, without /v1.
func (g Gateway) Endpoint(address string) string {
	if g.TLS() {
		return "https://" + cmp.Or(g.Hostname, address)
	}
	return "http://" + cmp.Or(g.Hostname, address)
}

// Curl is a shell line that asks a model for a completion. It fetches the key from the stack as it runs.
func (g Gateway) Curl(address, stack, model string) (string, error) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	body, err := json.Marshal(struct {
		Model       string    `json:"model"`
		Messages    []message `json:"messages"`
		MaxTokens   int       `json:"max_tokens"`
		Temperature float64   `json:"temperature"`
	}{model, []message{{"user", "Say hello."}}, 256, 0.7})
	if err != nil {
		return "", err
	}
	words := []string{"curl", "-sS", g.Endpoint(address) + "/v1/chat/completions"}
	if g.Hostname != "" {
		words = append(words, "--connect-to", "::"+address) // works before the name is in DNS
	}
	key := shellquote.Join("pulumi", "stack", "output", "apiKey", "--show-secrets", "--stack", stack)
	return shellquote.Join(words...) + ` -H "Authorization: Bearer $(` + key + `)" ` +
		shellquote.Join("-H", "Content-Type: application/json", "-d", string(body)), nil
}
