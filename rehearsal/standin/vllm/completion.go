package vllm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// TokenInterval is how long the stand-in takes for each token.
const TokenInterval = 20 * time.Millisecond

type request struct {
	Model               string            `json:"model"`
	Messages            []json.RawMessage `json:"messages"`
	Prompt              json.RawMessage   `json:"prompt"`
	Stream              bool              `json:"stream"`
	MaxTokens           int               `json:"max_tokens"`
	MaxCompletionTokens int               `json:"max_completion_tokens"`
	// Temperature is here so that one that is no number is refused.
	Temperature float64 `json:"temperature"`
}

// completion is a whole answer or one chunk of a stream, to a chat or to a plain prompt.
type completion struct {
	ID      string    `json:"id"`
	Object  string    `json:"object"`
	Model   string    `json:"model"`
	Choices [1]choice `json:"choices"`
}

type choice struct {
	Text         string                        `json:"text,omitempty"`
	Message      *openai.ChatCompletionMessage `json:"message,omitempty"`
	Delta        *openai.ChatCompletionMessage `json:"delta,omitempty"`
	FinishReason openai.FinishReason           `json:"finish_reason"`
}

func (s *server) complete(w http.ResponseWriter, r *http.Request) {
	var asked request
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if len(asked.Messages) == 0 && (len(asked.Prompt) == 0 || strings.Contains(r.URL.Path, "/chat/")) {
		refuse(w, http.StatusBadRequest, "the request has nothing to complete")
		return
	}
	if asked.Model = cmp.Or(asked.Model, s.names[0]); !slices.Contains(s.answersTo(), asked.Model) {
		refuse(w, http.StatusNotFound, fmt.Sprintf("The model `%s` does not exist.", asked.Model))
		return
	}
	if !s.awaitTurn(r.Context()) {
		return
	}
	defer func() { <-s.running }()

	words := strings.SplitAfter(fmt.Sprintf("This is a stand-in for %s on pod %s. ", s.model, s.pod), " ")
	words = words[:len(words)-1]
	count := cmp.Or(asked.MaxCompletionTokens, asked.MaxTokens, len(words))
	var text strings.Builder
	for i := range count {
		select {
		case <-r.Context().Done():
			return
		case <-time.After(TokenInterval):
		}
		text.WriteString(words[i%len(words)])
		if asked.Stream {
			chunk, _ := json.Marshal(asked.answer(words[i%len(words)], i == count-1))
			sendEvent(w, string(chunk))
		}
	}
	if asked.Stream {
		sendEvent(w, "[DONE]")
		return
	}
	kubelet.WriteJSON(w, http.StatusOK, asked.answer(text.String(), true))
}

func (s *server) awaitTurn(ctx context.Context) bool {
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	select {
	case s.running <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (r request) answer(text string, last bool) completion {
	answer := completion{ID: "stand-in", Model: r.Model}
	message := &openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: text}
	switch {
	case len(r.Messages) == 0:
		answer.Object, answer.Choices[0].Text = "text_completion", text
	case r.Stream:
		answer.Object, answer.Choices[0].Delta = "chat.completion.chunk", message
	default:
		answer.Object, answer.Choices[0].Message = "chat.completion", message
	}
	if last {
		answer.Choices[0].FinishReason = openai.FinishReasonStop
	}
	return answer
}

func sendEvent(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}
