package main

import (
	"encoding/json"
	"net/http"
	"regexp"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
)

type service struct {
	workspace auto.Workspace
	platform  platform
	busy      sync.Map // the teams whose cluster is being changed
}

// line is one line of an answer. Exactly one of its fields is set.
type line struct {
	Step      *step    `json:"step,omitempty"`
	Outputs   *outputs `json:"outputs,omitempty"`
	Destroyed bool     `json:"destroyed,omitempty"`
	Error     string   `json:"error,omitempty"`
}

var teamName = regexp.MustCompile(`^[a-z][a-z0-9]{0,19}$`)

// stackOf keeps teams' stacks apart from the program's own, such as dev.
func stackOf(team string) string { return "team-" + team }

// exclusively lets different teams' requests run at once, but only one of each team's.
func (s *service) exclusively(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		team := r.PathValue("team")
		if !teamName.MatchString(team) {
			http.Error(w, "a team's name is up to 20 lower-case letters and digits", http.StatusBadRequest)
			return
		}
		if _, taken := s.busy.LoadOrStore(team, true); taken {
			http.Error(w, "the cluster is being changed: try again later", http.StatusConflict)
			return
		}
		defer s.busy.Delete(team)
		handle(w, r)
	}
}

func (s *service) put(w http.ResponseWriter, r *http.Request) {
	var asked request
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	settings := s.platform.settings(r.PathValue("team"), asked)
	// These are the rules of `gkegpu check`. They take milliseconds, and need no engine.
	if _, err := settings.Resolve(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	result, err := s.deploy(r.Context(), settings, func(done step) { send(w, line{Step: &done}) })
	finish(w, line{Outputs: result}, err)
}

func (s *service) delete(w http.ResponseWriter, r *http.Request) {
	err := s.destroy(r.Context(), stackOf(r.PathValue("team")), func(done step) { send(w, line{Step: &done}) })
	finish(w, line{Destroyed: true}, err)
}

func finish(w http.ResponseWriter, success line, err error) {
	if err != nil {
		send(w, line{Error: err.Error()})
		return
	}
	send(w, success)
}

// send ignores a client that has gone: its request's context has ended, which stops the update.
func send(w http.ResponseWriter, l line) {
	_ = json.NewEncoder(w).Encode(l)
	_ = http.NewResponseController(w).Flush()
}
