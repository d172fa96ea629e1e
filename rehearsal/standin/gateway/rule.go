package gateway

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// rule is one match of a route, with what happens to the requests that meet it.
type rule struct {
	hostnames []gatewayv1.Hostname
	match     gatewayv1.HTTPRouteMatch
	filters   []gatewayv1.HTTPRouteFilter
	backends  []weighted
}

type weighted struct {
	*backend
	weight int32
}

// byPrecedence orders rules as the Gateway API prescribes: the more specific first.
func byPrecedence(a, b rule) int { return slices.Compare(b.specificity(), a.specificity()) }

func (r rule) specificity() []int {
	flag := map[bool]int{true: 1}
	return []int{
		flag[len(r.hostnames) > 0], flag[*r.match.Path.Type == gatewayv1.PathMatchExact], len(*r.match.Path.Value),
		flag[r.match.Method != nil], len(r.match.Headers), len(r.match.QueryParams),
	}
}

func (r rule) matches(request *http.Request) bool {
	path, want := request.URL.Path, *r.match.Path.Value
	below := *r.match.Path.Type == gatewayv1.PathMatchPathPrefix && strings.HasPrefix(path+"/", strings.TrimSuffix(want, "/")+"/")
	return (path == want || below) &&
		(len(r.hostnames) == 0 || slices.ContainsFunc(r.hostnames, func(h gatewayv1.Hostname) bool { return hostMatches(&h, hostOf(request)) })) &&
		string(ptr.Deref(r.match.Method, gatewayv1.HTTPMethod(request.Method))) == request.Method &&
		!slices.ContainsFunc(r.match.Headers, func(h gatewayv1.HTTPHeaderMatch) bool { return request.Header.Get(string(h.Name)) != h.Value }) &&
		!slices.ContainsFunc(r.match.QueryParams, func(q gatewayv1.HTTPQueryParamMatch) bool { return request.URL.Query().Get(string(q.Name)) != q.Value })
}

func hostOf(request *http.Request) string { return (&url.URL{Host: request.Host}).Hostname() }

// hostMatches reports whether a host name, which may be a wildcard or absent, covers host.
func hostMatches(name *gatewayv1.Hostname, host string) bool {
	if name == nil {
		return true
	}
	suffix, wildcard := strings.CutPrefix(string(*name), "*")
	return host == suffix || wildcard && strings.HasSuffix(host, suffix)
}

// filter applies the rule's filters to a request, and reports whether one of them has answered it.
func (r rule) filter(w http.ResponseWriter, request *http.Request) (answered bool) {
	for _, filter := range r.filters {
		switch {
		case filter.RequestRedirect != nil:
			to := filter.RequestRedirect
			location := *request.URL
			location.Scheme, location.Host = ptr.Deref(to.Scheme, "http"), cmp.Or(string(ptr.Deref(to.Hostname, "")), request.Host)
			w.Header().Set("Location", location.String())
			w.WriteHeader(ptr.Deref(to.StatusCode, http.StatusFound))
			return true
		case filter.RequestHeaderModifier != nil:
			modify(request.Header, filter.RequestHeaderModifier)
		default:
			http.Error(w, "the stand-in has no filter "+string(filter.Type), http.StatusNotImplemented)
			return true
		}
	}
	return false
}

func modify(header http.Header, change *gatewayv1.HTTPHeaderFilter) {
	for _, h := range change.Set {
		header.Set(string(h.Name), h.Value)
	}
	for _, h := range change.Add {
		header.Add(string(h.Name), h.Value)
	}
	for _, name := range change.Remove {
		header.Del(name)
	}
}

// choose draws a backend by weight. It returns nil if there is none.
func (r rule) choose() (chosen *backend) {
	var total int32
	for _, b := range r.backends {
		if total += b.weight; b.weight > 0 && rand.N(total) < b.weight {
			chosen = b.backend
		}
	}
	return chosen
}
