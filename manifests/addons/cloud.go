package addons

import "github.com/gkegpu/gkegpu/manifests"

// Each of these charts gives its name to its namespace and to its service account.
const (
	CertManagerChart       = "cert-manager"
	CertManagerVersion     = "1.21.1"
	ExternalDNSChart       = "external-dns"
	ExternalDNSVersion     = "1.21.1"
	ExternalSecretsChart   = "external-secrets"
	ExternalSecretsVersion = "2.9.0"
)

// CertManager issues certificates.
type CertManager struct {
	Release
	Identity
	// Issuer is nil without an ACME account, and then there is no identity either.
	Issuer *Issuer
}

// Issuer is an ACME account that answers challenges in one Cloud DNS zone.
type Issuer struct{ Email, Server, Project, Zone string }

// Set is the release and its issuers.
func (c CertManager) Set() (manifests.Set, error) {
	chart := manifests.Chart{
		Name: CertManagerChart, Namespace: CertManagerChart, Repo: "https://charts.jetstack.io", Chart: CertManagerChart, Version: "v" + c.Version,
		Groups: []string{"cert-manager.io", "acme.cert-manager.io"}, Pods: []manifests.Pods{c.pods(CertManagerChart, 3, "10m", "64Mi")},
	}
	if c.Issuer != nil {
		chart.After = []manifests.Ref{c.Access}
	}
	return new(builder).chart(chart, c, c.Values).objects("issuers", c.Issuer).done()
}

// ExternalDNS writes records into Cloud DNS.
type ExternalDNS struct {
	Release
	Identity
	Project        string
	Zones, Domains []string
	Policy         string
	// Owner marks this cluster's records.
	Owner string
	// GatewayAPI and Istio add those kinds to its sources.
	GatewayAPI, Istio bool
}

// Set is the release.
func (e ExternalDNS) Set() (manifests.Set, error) {
	chart := manifests.Chart{
		Name: ExternalDNSChart, Namespace: ExternalDNSChart, Repo: "https://kubernetes-sigs.github.io/external-dns/", Chart: ExternalDNSChart,
		Version: e.Version, Groups: []string{"externaldns.k8s.io"}, NoJobs: true,
		Pods: []manifests.Pods{e.pods(ExternalDNSChart, 1, "10m", "64Mi")}, After: []manifests.Ref{e.Access},
	}
	if e.Istio {
		chart.After = append(chart.After, manifests.ChartRef(istioBaseChart))
	}
	return new(builder).chart(chart, e, e.Values).done()
}

// ExternalSecrets copies secrets from Secret Manager.
type ExternalSecrets struct {
	Release
	Identity
	Project string
	// Namespaces may use the store. All may if it is empty.
	Namespaces []string
}

// Set is the release and its store.
func (e ExternalSecrets) Set() (manifests.Set, error) {
	return new(builder).chart(manifests.Chart{
		Name: ExternalSecretsChart, Namespace: ExternalSecretsChart, Repo: "https://charts.external-secrets.io", Chart: ExternalSecretsChart,
		Version: e.Version, Groups: []string{"external-secrets.io", "generators.external-secrets.io"}, NoJobs: true,
		Pods: []manifests.Pods{e.pods(ExternalSecretsChart, 3, "10m", "64Mi")}, After: []manifests.Ref{e.Access},
	}, e, e.Values).objects("secret-store", e).done()
}

// AnnotatedAccount is a service account that something else creates.
type AnnotatedAccount struct {
	Identity
	Name, Namespace string
}

// Set is the patch that names its Google account.
func (a AnnotatedAccount) Set() (manifests.Set, error) {
	set, err := new(builder).objects("account", a, a.Access).done()
	for i := range set.Objects {
		set.Objects[i].Patch = true
	}
	return set, err
}
