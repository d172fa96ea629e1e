package vllm

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// PodHeader names the pod in every answer, so that a proof can tell who gave it.
const PodHeader = "X-Rehearsal-Pod"

// server is vLLM's HTTP interface.
type server struct {
	options
	pod    string
	loaded func() bool
	mux    *http.ServeMux
	// running holds a token for each request that is being answered.
	running chan struct{}
	waiting atomic.Int32
}

func newServer(pod string, o options, loaded func() bool) *server {
	s := &server{options: o, pod: pod, loaded: loaded, mux: http.NewServeMux(), running: make(chan struct{}, max(o.maxRunning, 1))}
	s.mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	s.mux.HandleFunc("GET /metrics", s.metrics)
	s.mux.HandleFunc("GET /v1/models", s.models)
	s.mux.HandleFunc("POST /v1/completions", s.complete)
	s.mux.HandleFunc("POST /v1/chat/completions", s.complete)
	s.mux.HandleFunc("POST /invocations", s.complete)
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(PodHeader, s.pod)
	// As in vLLM, the key guards the API's paths and leaves every other open.
	guarded := s.apiKey != "" && strings.HasPrefix(r.URL.Path, "/v1")
	switch {
	case !s.loaded():
		refuse(w, http.StatusServiceUnavailable, "not all nodes of the replica have joined")
	case guarded && r.Header.Get("Authorization") != "Bearer "+s.apiKey:
		refuse(w, http.StatusUnauthorized, "Unauthorized")
	default:
		s.mux.ServeHTTP(w, r)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	kubelet.WriteJSON(w, status, openai.ErrorResponse{Error: &openai.APIError{Code: status, Message: message, Type: http.StatusText(status)}})
}

func (s *server) metrics(w http.ResponseWriter, _ *http.Request) {
	gauge := func(name string, value float64) {
		_, _ = fmt.Fprintf(w, "# TYPE %[1]s gauge\n%[1]s{model_name=%[2]q} %[3]g\n", name, s.names[0], value)
	}
	gauge("vllm:num_requests_waiting", float64(s.waiting.Load()))
	gauge("vllm:num_requests_running", float64(len(s.running)))
	gauge("vllm:kv_cache_usage_perc", float64(len(s.running))/float64(cap(s.running)))
}

func (s *server) models(w http.ResponseWriter, _ *http.Request) {
	var list openai.ModelsList
	for _, name := range s.answersTo() {
		list.Models = append(list.Models, openai.Model{ID: name, Object: "model", OwnedBy: "vllm", Root: s.model})
	}
	kubelet.WriteJSON(w, http.StatusOK, list)
}
