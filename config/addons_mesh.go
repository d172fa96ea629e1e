package config

import (
	"cmp"
	"net/netip"

	"github.com/gkegpu/gkegpu/manifests/addons"
)

// Istio is a service mesh. Pods join it in the namespaces that are labelled istio-injection: enabled.
type Istio struct {
	Addon
	// Gateway adds an ingress gateway behind a load balancer. Unset, there is none.
	Gateway string `json:"gateway,omitzero" enum:"internal,external"`
	// Domain gives the gateway a certificate for all names under it, in the Secret istio-ingressgateway-tls.
	// It needs certManager.issuer.
	Domain string `json:"domain,omitzero"`
	// CNI redirects traffic from a node agent, so that pods need no privileges. Unset, it is true.
	CNI *bool `json:"cni,omitzero"`
	// StrictMTLS makes the pods in the mesh refuse plain text. Unset, it is true.
	StrictMTLS *bool `json:"strictMtls,omitzero"`
	// MeshID, which meshes that span clusters share, is unset by default.
	MeshID string `json:"meshId,omitzero"`
	// Network names the cluster's network in a mesh that spans several.
	Network string `json:"network,omitzero"`
	// TrustDomain is cluster.local when unset.
	TrustDomain string `json:"trustDomain,omitzero"`
}

// Cilium replaces the cluster's network plugin. It needs the legacy dataplane, which rules out GPUDirect.
type Cilium struct {
	Addon
	// PodRange is the cluster's. It is required with an existing network or cluster.
	PodRange string `json:"podRange,omitzero"`
}

func (w *workloadsPlanner) addIstio() {
	at, settings := w.at.field("istio"), w.Istio
	if !settings.on(at, settings) {
		return
	}
	if settings.Domain != "" {
		checkDomain(at.field("domain"), settings.Domain)
		if settings.Gateway == "" || !valueOr(w.CertManager.Enabled, false) || w.CertManager.Issuer == nil {
			at.field("domain").fail(settings.Domain, "the certificate is for the gateway, and comes from cert-manager's issuer",
				"set gateway, and switch on certManager with an issuer; or remove this key")
		}
	}
	if settings.TrustDomain != "" {
		checkDomain(at.field("trustDomain"), settings.TrustDomain)
	}
	checkLabelValue(at.field("meshId"), settings.MeshID)
	checkLabelValue(at.field("network"), settings.Network)
	istio := addons.Istio{
		Release: settings.release(w, at, addons.IstioVersion, "1.24.0"), Cluster: w.plan.ClusterName,
		Gateway: settings.Gateway != "", Internal: settings.Gateway != "external", Domain: settings.Domain,
		CNI: valueOr(settings.CNI, true), StrictMTLS: valueOr(settings.StrictMTLS, true),
		MeshID: settings.MeshID, Network: settings.Network, TrustDomain: cmp.Or(settings.TrustDomain, "cluster.local"),
	}
	w.injection = istio.Injection()
	w.add(at)(istio.Set())
}

// nodeTaints are on every new node until the software that it needs has started.
func (w Workloads) nodeTaints() []Taint {
	if !valueOr(w.Cilium.Enabled, false) {
		return nil
	}
	return []Taint{{Key: "node.cilium.io/agent-not-ready", Value: "true", Effect: "NoExecute"}}
}

// addCilium comes after the network has been planned.
func (w *workloadsPlanner) addCilium() {
	at, settings := w.at.field("cilium"), w.Cilium
	if !settings.on(at, settings) {
		return
	}
	pods := w.plan.Network.PodRange
	switch stated, err := netip.ParsePrefix(settings.PodRange); {
	case settings.PodRange == "":
		if w.plan.Network.Existing || w.stack.Cluster.Existing != nil {
			at.field("podRange").fail(nil, "Cilium must know the pod range, and the network is not this stack's", "set it to the cluster's pod range")
		}
	case err != nil || stated != stated.Masked() || pods.IsValid() && stated != pods:
		at.field("podRange").fail(settings.PodRange, "this is not the cluster's pod range", "correct it; with a network of this stack's own, remove it")
	default:
		pods = stated
	}
	w.add(at)(addons.Cilium{
		Release: settings.release(w, at, addons.CiliumVersion, "1.16.0"), PodRange: pods.String(), Istio: valueOr(w.Istio.Enabled, false),
	}.Set())
}
