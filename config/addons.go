package config

import (
	"cmp"
	"net/mail"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/manifests/addons"
)

// Addon is what every add-on can be told. Switching one off keeps its CRDs and their objects.
type Addon struct {
	// Enabled installs it. Unset, it is off.
	Enabled *bool `json:"enabled,omitzero"`
	// Version is the chart's. Unset, it is the one that our values were checked against.
	Version string `json:"version,omitzero"`
	// Values are laid over ours; for Istio, over those of istiod.
	Values map[string]any `json:"values,omitzero"`
}

// CertManager issues certificates. It always has the ClusterIssuer self-signed.
type CertManager struct {
	Addon
	// Issuer adds the ClusterIssuer acme, which proves ownership of a domain through Cloud DNS.
	Issuer *Issuer `json:"issuer,omitzero"`
}

// Issuer is an account with a certificate authority that speaks ACME.
type Issuer struct {
	// Email is where the authority writes to.
	Email string `json:"email,omitzero" required:"true"`
	// DNSZone is the name of the Cloud DNS zone, which is all that cert-manager may change.
	DNSZone string `json:"dnsZone,omitzero" required:"true"`
	// DNSProject holds the zone. Unset, it is the stack's project.
	DNSProject string `json:"dnsProject,omitzero"`
	// Server is the URL of the authority's directory. Unset, it is Let's Encrypt's.
	Server string `json:"server,omitzero"`
}

// ExternalDNS writes records for Services, Ingresses and routes into Cloud DNS.
type ExternalDNS struct {
	Addon
	// DNSZones are the names of the Cloud DNS zones that it may change. One at least is required.
	DNSZones []string `json:"dnsZones,omitzero"`
	// DNSProject holds the zones. Unset, it is the stack's project.
	DNSProject string `json:"dnsProject,omitzero"`
	// Domains narrows it to these domains. Unset, it serves all of the zones.
	Domains []string `json:"domains,omitzero"`
	// Policy is upsert-only when unset, which never deletes a record.
	Policy string `json:"policy,omitzero" enum:"upsert-only,sync"`
}

// ExternalSecrets copies secrets from Secret Manager, through the ClusterSecretStore secret-manager.
type ExternalSecrets struct {
	Addon
	// Secrets are the ids of the secrets that it may read. Unset, it may read none until you grant it more.
	Secrets []string `json:"secrets,omitzero"`
	// Project holds the secrets. Unset, it is the stack's.
	Project string `json:"project,omitzero"`
	// Namespaces are those that may use the store. Unset, all may.
	Namespaces []string `json:"namespaces,omitzero"`
}

// on tells whether an add-on is wanted, and warns of settings that were left without the switch.
func (a Addon) on(at key, settings any) bool {
	if a.Enabled == nil && !reflect.ValueOf(settings).IsZero() {
		at.warn(nil, "this add-on is off, so its settings have no effect", "set enabled to true, or to false to keep them for later")
	}
	return valueOr(a.Enabled, false)
}

func (a Addon) release(w *workloadsPlanner, at key, pinned, oldest string) addons.Release {
	return addons.Release{Version: chartVersion(at.field("version"), a.Version, pinned, oldest), Tolerations: w.tolerations(), Values: a.Values}
}

// projectOr checks a setting that names another project.
func (w *workloadsPlanner) projectOr(at key, project string) string {
	if project != "" {
		checkProject(at, project)
	}
	return cmp.Or(project, w.plan.Project)
}

func (w *workloadsPlanner) zoneGrant(at key, project, zone string) Grant {
	if zone != "" && !names.Valid(zone, names.MaxLabel) {
		at.fail(zone, "this is not the name of a Cloud DNS zone", "use the name that `gcloud dns managed-zones list` shows, not the domain")
	}
	w.plan.needs.apis = append(w.plan.needs.apis, "dns.googleapis.com")
	return Grant{On: OnDNSZone, Resource: "projects/" + project + "/managedZones/" + zone, Role: "roles/dns.admin"}
}

func checkDomain(at key, domain string) {
	if len(validation.IsDNS1123Subdomain(domain)) > 0 {
		at.fail(domain, "this is not a domain", "write it in lower case, with no wildcard and no dot at the end, such as example.com")
	}
}

func (w *workloadsPlanner) addCertManager() {
	at, settings := w.at.field("certManager"), w.CertManager
	if !settings.on(at, settings) {
		return
	}
	addon := addons.CertManager{Release: settings.release(w, at, addons.CertManagerVersion, "1.15.0")}
	if issuer, at := settings.Issuer, at.field("issuer"); issuer != nil {
		if address, err := mail.ParseAddress(issuer.Email); issuer.Email != "" && (err != nil || address.Address != issuer.Email) {
			at.field("email").fail(issuer.Email, "this is not an email address", "write one such as platform@example.com")
		}
		if issuer.Server != "" && !isWebAddress(issuer.Server) {
			at.field("server").fail(issuer.Server, "this is not a URL", "write that of the authority's ACME directory")
		}
		project := w.projectOr(at.field("dnsProject"), issuer.DNSProject)
		addon.Issuer = &addons.Issuer{
			Email: issuer.Email, Server: cmp.Or(issuer.Server, "https://acme-v02.api.letsencrypt.org/directory"), Project: project, Zone: issuer.DNSZone,
		}
		addon.Identity = w.identity(addons.CertManagerChart, w.zoneGrant(at.field("dnsZone"), project, issuer.DNSZone))
	}
	w.add(at)(addon.Set())
}

func (w *workloadsPlanner) addExternalDNS() {
	at, settings := w.at.field("externalDns"), w.ExternalDNS
	if !settings.on(at, settings) {
		return
	}
	if len(settings.DNSZones) == 0 && !at.refusedField("dnsZones") {
		at.field("dnsZones").fail(nil, "external-dns is given no more than the zones that are listed here", "list the names of your Cloud DNS zones")
	}
	project := w.projectOr(at.field("dnsProject"), settings.DNSProject)
	grants := []Grant{{On: OnProject, Resource: project, Role: "roles/dns.reader"}} // it finds its zones by listing all
	for i, zone := range settings.DNSZones {
		grants = append(grants, w.zoneGrant(at.field("dnsZones").index(i), project, zone))
	}
	for i, domain := range settings.Domains {
		checkDomain(at.field("domains").index(i), domain)
	}
	w.add(at)(addons.ExternalDNS{
		Release: settings.release(w, at, addons.ExternalDNSVersion, "1.15.0"), Identity: w.identity(addons.ExternalDNSChart, grants...),
		Project: project, Zones: sortedSet(settings.DNSZones), Domains: sortedSet(settings.Domains), Policy: cmp.Or(settings.Policy, "upsert-only"),
		Owner: w.plan.cloudName(names.MaxLabel), Istio: valueOr(w.Istio.Enabled, false),
		// It exits if it is told to watch a kind that the cluster does not have.
		GatewayAPI: w.plan.needs.has(featureGatewayAPI) || w.stack.Cluster.Existing == nil && valueOr(w.stack.Cluster.Addons.HTTPLoadBalancing, true),
	}.Set())
}

var secretID = regexp.MustCompile(`^[-\w]{1,255}$`)

func (w *workloadsPlanner) addExternalSecrets() {
	at, settings := w.at.field("externalSecrets"), w.ExternalSecrets
	if !settings.on(at, settings) {
		return
	}
	w.plan.needs.apis = append(w.plan.needs.apis, "secretmanager.googleapis.com")
	project := w.projectOr(at.field("project"), settings.Project)
	var grants []Grant
	for i, id := range settings.Secrets {
		if !secretID.MatchString(id) {
			at.field("secrets").index(i).fail(id, "this is not the id of a secret", "use the name that `gcloud secrets list` shows")
		}
		grants = append(grants, Grant{On: OnSecret, Resource: "projects/" + project + "/secrets/" + id, Role: "roles/secretmanager.secretAccessor"})
	}
	for i, namespace := range settings.Namespaces {
		checkNamespace(at.field("namespaces").index(i), namespace)
	}
	w.add(at)(addons.ExternalSecrets{
		Release: settings.release(w, at, addons.ExternalSecretsVersion, "0.17.0"), Identity: w.identity(addons.ExternalSecretsChart, grants...),
		Project: project, Namespaces: sortedSet(settings.Namespaces),
	}.Set())
}

// orderCharts makes each built-in chart wait for those whose webhooks or network its pods need, and
// for Kueue unless it is known to run no Job.
func (w *workloadsPlanner) orderCharts() {
	charts := w.plan.Workloads.Charts
	for i := range charts {
		chart := &charts[i]
		for _, other := range charts {
			guardsPods := slices.Contains(other.Guards, manifests.PodKind)
			guardsJobs := slices.Contains(other.Guards, manifests.JobKind) && !chart.NoJobs
			if other.Name != chart.Name && chart.Name != addons.CiliumChart && (guardsPods || guardsJobs) {
				chart.After = append(slices.Clip(chart.After), manifests.ChartRef(other.Name))
			}
		}
	}
}
