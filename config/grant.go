package config

import (
	"regexp"
	"strings"
)

// GrantScope is the kind of resource on which a role is granted.
type GrantScope string

// The resources that take grants.
const (
	OnProject        GrantScope = "project"
	OnBucket         GrantScope = "bucket"
	OnSecret         GrantScope = "secret"
	OnDNSZone        GrantScope = "dns-zone"
	OnServiceAccount GrantScope = "service-account"
	OnSubnet         GrantScope = "subnet"
)

// Grant adds one member to one role on one resource, and leaves the other members alone.
type Grant struct {
	On GrantScope
	// Resource is a name in the stack's project or a path from projects/; for an account, its
	// address; for a project, its id, or empty for the stack's.
	Resource string
	Role     string
	Member   string
	// Keep leaves the grant in place on destroy, because other clusters may rely on the very same one.
	Keep bool
}

// workloadMember is a Kubernetes service account as IAM names it. It exists only once the
// project has a cluster with Workload Identity.
func (s Scope) workloadMember(namespace, account string) string {
	return "serviceAccount:" + s.WorkloadPool() + "[" + namespace + "/" + account + "]"
}

// WorkloadPool is the project's Workload Identity pool.
func (s Scope) WorkloadPool() string { return s.Project + ".svc.id.goog" }

// accountEmail is the address that Google gives to a service account created in the project.
func (s Scope) accountEmail(id string) string {
	host := s.Project
	if domain, project, scoped := strings.Cut(s.Project, ":"); scoped {
		host = project + "." + domain
	}
	return id + "@" + host + ".iam.gserviceaccount.com"
}

var (
	accountAddress = regexp.MustCompile(`^[a-z0-9][-a-z0-9]{4,28}[a-z0-9]@[-a-z0-9.]+\.gserviceaccount\.com$`)
	roleName       = regexp.MustCompile(`^((projects|organizations)/[-a-z0-9.:]+/)?roles/[\w.]+$`)
)

func checkAccount(at key, email string) {
	if email != "" && !accountAddress.MatchString(email) {
		at.fail(email, "this is not the address of a service account", "write it in full, such as gke-nodes@my-project.iam.gserviceaccount.com")
	}
}

// projectGrants gives an account roles on the stack's project.
func projectGrants(at key, email string, roles []string) []Grant {
	var grants []Grant
	for i, role := range roles {
		if !roleName.MatchString(role) {
			at.index(i).fail(role, "this is not the name of a role", "write it in full, such as roles/storage.objectViewer")
		}
		grants = append(grants, Grant{On: OnProject, Role: role, Member: "serviceAccount:" + email})
	}
	return grants
}
