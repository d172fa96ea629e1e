package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httputil"
	"slices"

	"sigs.k8s.io/gateway-api-inference-extension/pkg/lwepp/metadata"
)

// PickerErrorHeader says in an answer why the endpoint picker did not choose its pod. A pool that
// fails open still answers, so only this header shows that its picker is out of reach.
const PickerErrorHeader = "X-Rehearsal-Picker-Error"

const maxBodyBytes = 10 << 20

// ServeHTTP takes a request through the routing extensions, the routes and the endpoint picker to a pod.
func (b *balancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p := b.program.Load()
	l := p.listenerFor(r.TLS != nil, hostOf(r))
	if l == nil {
		http.Error(w, "the gateway has no listener for this protocol and host", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	request := &exchange{balancer: b, program: p, Request: r, body: body}
	for _, e := range p.extensions {
		if err := request.consult(e.backend, slices.Contains(e.SupportedEvents, "RequestBody"), nil); err != nil && !e.FailOpen {
			http.Error(w, fmt.Sprintf("routing extension %s: %v", e.Name, err), http.StatusInternalServerError)
			return
		}
	}
	i := slices.IndexFunc(l.rules, func(rule rule) bool { return rule.matches(r) })
	if i < 0 {
		http.Error(w, "fault filter abort: no rule matches", http.StatusNotFound)
		return
	}
	if l.rules[i].filter(w, r) {
		return
	}
	to := l.rules[i].choose()
	if to == nil {
		http.Error(w, "fault filter abort: the rule has no valid backend", http.StatusInternalServerError)
		return
	}
	endpoint, err := request.pick(w, to)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	request.forward(w, to, endpoint)
}

// exchange is one request on its way through the load balancer.
type exchange struct {
	*http.Request
	balancer *balancer
	program  *program
	body     []byte
}

// pick returns the address of the pod that gets the request.
func (e *exchange) pick(w http.ResponseWriter, to *backend) (string, error) {
	healthy, err := e.healthy(to)
	if err != nil {
		return "", err
	}
	if to.picker != nil {
		e.Header.Del(metadata.DestinationEndpointKey)
		err = e.consult(to.picker, true, healthy)
		picked := e.Header.Get(metadata.DestinationEndpointKey)
		if err == nil && slices.Contains(healthy, picked) {
			return picked, nil
		}
		if err == nil {
			err = fmt.Errorf("%q is no healthy endpoint of the pool", picked)
		}
		if !to.failOpen {
			return "", fmt.Errorf("endpoint picker %s: %w", to.picker.name, err)
		}
		w.Header().Set(PickerErrorHeader, err.Error())
	}
	return healthy[rand.N(len(healthy))], nil
}

func (e *exchange) forward(w http.ResponseWriter, to *backend, endpoint string) {
	ctx, cancel := context.WithTimeout(e.Context(), to.timeout)
	defer cancel()
	proxy := &httputil.ReverseProxy{
		Transport: e.balancer.network.Transport(),
		ErrorLog:  log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", endpoint
			r.Out.Body, r.Out.ContentLength, r.Out.TransferEncoding = io.NopCloser(bytes.NewReader(e.body)), int64(len(e.body)), nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			status := http.StatusServiceUnavailable
			if errors.Is(err, context.DeadlineExceeded) {
				status = http.StatusGatewayTimeout
			}
			http.Error(w, "upstream: "+err.Error(), status)
		},
	}
	proxy.ServeHTTP(w, e.WithContext(ctx))
}
