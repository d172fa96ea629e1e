package config

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/names"
)

// NodeAccount is the identity of the nodes. Pods cannot use it.
type NodeAccount struct {
	// Email is an existing account, which must already hold roles/container.defaultNodeServiceAccount.
	// Unset, one is created with that role and roles/artifactregistry.reader.
	Email string `json:"email,omitzero"`
	// Roles are further roles on the project.
	Roles []string `json:"roles,omitzero"`
	// Scopes are the nodes' OAuth scopes, as URLs. Unset, it is cloud-platform, which leaves the
	// limits to IAM. A change replaces every pool.
	Scopes []string `json:"scopes,omitzero"`
}

// WorkloadIdentity is a Kubernetes service account that acts as a Google one.
type WorkloadIdentity struct {
	// Name is the Kubernetes service account, which is created unless it is default.
	Name string `json:"name,omitzero" required:"true"`
	// Namespace is default when unset.
	Namespace string `json:"namespace,omitzero"`
	// Email is an existing Google account, or node for the nodes' account. Unset, one is created.
	Email string `json:"email,omitzero"`
	// Roles are granted to the Google account on the project.
	Roles []string `json:"roles,omitzero"`
}

// AccountPlan is a Google service account and the roles that it is given.
type AccountPlan struct {
	ID     string // empty for an account that exists
	Email  string
	Grants []Grant
}

// WorkloadIdentityPlan is a Google account, and the leave for a Kubernetes one to act as it.
type WorkloadIdentityPlan struct {
	Name      string
	Namespace string
	Account   AccountPlan
	Binding   Grant
}

const (
	scopePrefix  = "https://www.googleapis.com/auth/"
	nodesPurpose = "nodes"
	asNode       = "node"
)

func (a NodeAccount) scopes() []string {
	if len(a.Scopes) == 0 {
		return []string{scopePrefix + "cloud-platform"}
	}
	return sortedSet(a.Scopes)
}

func (a NodeAccount) plan(at key, scope Scope) AccountPlan {
	for i, url := range a.Scopes {
		if !strings.HasPrefix(url, scopePrefix) {
			at.field("scopes").index(i).fail(url, "this is not the URL of a scope", "write it in full, such as "+scopePrefix+"cloud-platform")
		}
	}
	roles := a.Roles
	if a.Email == "" {
		roles = slices.Concat(roles, []string{"roles/container.defaultNodeServiceAccount", "roles/artifactregistry.reader"})
	}
	return scope.planAccount(at, a.Email, roles, nodesPurpose)
}

// planAccount uses the account at email, or else plans a new one that is named after its purpose.
func (s Scope) planAccount(at key, email string, roles []string, purpose ...string) AccountPlan {
	checkAccount(at.field("email"), email)
	account := s.account(email, purpose...)
	account.Grants = projectGrants(at.field("roles"), account.Email, roles)
	return account
}

func (s Scope) account(email string, purpose ...string) AccountPlan {
	if email != "" {
		return AccountPlan{Email: email}
	}
	id := s.cloudName(names.MaxAccount, purpose...)
	return AccountPlan{ID: id, Email: s.accountEmail(id)}
}

func (w WorkloadIdentity) namespace() string { return cmp.Or(w.Namespace, corev1.NamespaceDefault) }

func (w WorkloadIdentity) account(scope Scope, nodes NodeAccount) AccountPlan {
	if w.Email == asNode {
		return AccountPlan{Email: scope.account(nodes.Email, nodesPurpose).Email}
	}
	return scope.account(w.Email, w.Name, w.namespace())
}

func planWorkloadIdentities(at key, c Cluster, p *Plan) []WorkloadIdentityPlan {
	var plans []WorkloadIdentityPlan
	seen := map[[2]string]bool{}
	for i, identity := range c.WorkloadIdentities {
		at, name, namespace := at.index(i), identity.Name, identity.namespace()
		checkName(at.field("name"), name, names.MaxLabel)
		checkNamespace(at.field("namespace"), identity.Namespace)
		if seen[[2]string{namespace, name}] && name != "" {
			at.field("name").fail(name, "an earlier identity has the same name and namespace", "merge the two")
		}
		seen[[2]string{namespace, name}] = true

		if identity.Email != asNode {
			checkAccount(at.field("email"), identity.Email)
		}
		account := identity.account(p.Scope, c.NodeAccount)
		account.Grants = projectGrants(at.field("roles"), account.Email, identity.Roles)
		plans = append(plans, WorkloadIdentityPlan{Name: name, Namespace: namespace, Account: account, Binding: Grant{
			On: OnServiceAccount, Resource: account.Email, Role: "roles/iam.workloadIdentityUser", Member: p.workloadMember(namespace, name),
		}})
	}
	return plans
}
