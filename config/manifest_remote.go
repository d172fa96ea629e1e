package config

import (
	"context"
	"net/url"
	"regexp"
	"time"

	"github.com/gkegpu/gkegpu/manifests"
)

// fetcher gets the manifests that are on the web.
type fetcher func(manifests.Remote) (manifests.File, *manifests.Error)

// FetchAndResolve is Resolve for a stack that is to be deployed: it also downloads the manifests
// whose source is a URL.
func (s *Stack) FetchAndResolve(ctx context.Context) (*Plan, error) {
	online := *s
	online.fetch = func(remote manifests.Remote) (manifests.File, *manifests.Error) { return remote.Fetch(ctx) }
	return online.Resolve()
}

const defaultFetchTimeout = 30 * time.Second

var sha256Digest = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

// fetched gives the text at a source's URL, and whether there is one.
func (w *workloadsPlanner) fetched(source userSource) (manifests.File, bool) {
	at := source.at
	remote := manifests.Remote{SHA256: source.SHA256, Timeout: durationOr(at.field("timeout"), source.Timeout, defaultFetchTimeout)}
	if remote.SHA256 != "" && !sha256Digest.MatchString(remote.SHA256) {
		at.field("sha256").fail(remote.SHA256, "this is not 64 hexadecimal digits", "use what sha256sum prints for the file")
		return manifests.File{}, false
	}
	var err error
	if remote.URL, err = url.Parse(source.Source); err != nil || remote.URL.Host == "" {
		at.field("source").fail(nil, "this is not a valid URL", "correct it")
		return manifests.File{}, false
	}
	if remote.URL.Scheme == "http" && remote.SHA256 == "" {
		at.field("source").warn(remote.Name(), "anybody on the way can change what comes over plain HTTP", "use https, or set sha256")
	}
	if w.stack.fetch == nil {
		at.field("source").warn(remote.Name(), "a URL is read by pulumi preview and up, so its objects are not checked here",
			"save the file in the project to have it checked")
		w.plan.Workloads.unfetched = true
		return manifests.File{}, false
	}
	file, problem := w.stack.fetch(remote)
	if problem != nil {
		at.field("source").fail(remote.Name(), problem.Why, problem.Fix)
	}
	return file, problem == nil
}

// durationOr is a setting that holds a length of time. Unset or refused, it is the fallback.
func durationOr(at key, setting string, fallback time.Duration) time.Duration {
	if duration, err := time.ParseDuration(setting); err == nil && time.Second <= duration && duration <= 24*time.Hour {
		return duration
	}
	if setting != "" {
		at.fail(setting, "this is not a duration from 1s to 24h", "write a number and a unit, such as 90s or 15m")
	}
	return fallback
}
