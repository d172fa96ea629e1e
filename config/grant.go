package config

// GrantScope is the kind of resource on which a role is granted.
type GrantScope string

// The resources that take grants.
const (
	OnProject        GrantScope = "project"
	OnBucket         GrantScope = "bucket"
	OnSecret         GrantScope = "secret"
	OnDNSZone        GrantScope = "dns-zone"
	OnServiceAccount GrantScope = "service-account"
)

// Grant adds one member to one role on one resource, and leaves the other members alone.
type Grant struct {
	On       GrantScope
	Resource string
	Role     string
	Member   string
}

// workloadMember is a Kubernetes service account as IAM names it. It exists only once the
// project has a cluster with Workload Identity.
func (s Scope) workloadMember(namespace, account string) string {
	return "serviceAccount:" + s.Project + ".svc.id.goog[" + namespace + "/" + account + "]"
}
