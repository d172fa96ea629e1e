package gke

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/control"
	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// routeWebhooks leads the API server to the pods behind services. A ready pod that runs no Program,
// such as a user's operator, gets a stand-in webhook that allows everything. So that webhook
// refuses requests exactly while its pods are not ready, and order matters as it does on GKE.
// The API server trusts it as long as the webhook's caBundle is left for a controller to fill.
func (c *Cluster) routeWebhooks(life context.Context, programs map[string]kubelet.Program) error {
	listener, err := loopback.Listen()
	if err != nil {
		return err
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		issued, err := c.plane.Authority().Issue(hello.ServerName)
		if err != nil {
			return nil, err
		}
		return &issued.Certificate, nil
	}}
	go func() { _ = loopback.Serve(life, tls.NewListener(listener, config), http.HandlerFunc(allow)) }()

	runsProgram := func(container corev1.Container) bool { return programs[control.ImageName(container.Image)] != nil }
	c.plane.RouteThrough(func(ctx context.Context, address string) (net.Conn, error) {
		backend, err := c.network.Resolve(ctx, address)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(backend.Pod.Spec.Containers, runsProgram) {
			return c.network.Dial(ctx, backend.Address())
		}
		return loopback.Dial(ctx, listener.Addr().String())
	})
	return nil
}

func allow(w http.ResponseWriter, r *http.Request) {
	// The API server keeps connections, but a pod that has gone must stop answering.
	w.Header().Set("Connection", "close")
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Kind != "AdmissionReview" || review.Request == nil {
		http.Error(w, "this stand-in answers only admission reviews", http.StatusNotImplemented)
		return
	}
	review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	kubelet.WriteJSON(w, http.StatusOK, review)
}
