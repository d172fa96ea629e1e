package config

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/names"
	"github.com/gkegpu/gkegpu/manifests"
	"github.com/gkegpu/gkegpu/manifests/addons"
)

// ServiceAccountAnnotation lets a Kubernetes service account that something else creates, such as a
// chart, act as an existing Google one.
type ServiceAccountAnnotation struct {
	// Name is the Kubernetes service account. It is patched, and never deleted.
	Name string `json:"name,omitzero" required:"true"`
	// Namespace is default when unset.
	Namespace string `json:"namespace,omitzero"`
	// Email is the Google account.
	Email string `json:"email,omitzero" required:"true"`
	// Bind grants roles/iam.workloadIdentityUser on the Google account. Unset, it is true.
	Bind *bool `json:"bind,omitzero"`
}

// WorkloadAccess is what one add-on or volume may do in Google Cloud.
type WorkloadAccess struct {
	// AccountID is a Google account to create first, if any.
	AccountID string
	Grants    []Grant
}

// addAccess returns the name under which objects and charts wait for the access.
func (w *workloadsPlanner) addAccess(name string, access WorkloadAccess) manifests.Ref {
	ref := manifests.Ref("access:" + name)
	w.plan.Workloads.Access[ref] = access
	return ref
}

func (w *workloadsPlanner) binding(email, namespace, account string) Grant {
	return Grant{On: OnServiceAccount, Resource: email, Role: "roles/iam.workloadIdentityUser", Member: w.plan.workloadMember(namespace, account)}
}

// identity gives an add-on a Google account of this stack's own, with the grants. The add-on's namespace
// and Kubernetes account both have its name. A grant straight to that account would be shared with
// every other cluster in the project, and go when the first of them is destroyed.
func (w *workloadsPlanner) identity(name string, grants ...Grant) addons.Identity {
	account := w.plan.planAccount(w.at, "", nil, name)
	w.plan.Workloads.Accounts[name] = account.Email
	for i := range grants {
		grants[i].Member = "serviceAccount:" + account.Email
	}
	return addons.Identity{
		Email:  account.Email,
		Access: w.addAccess(name, WorkloadAccess{AccountID: account.ID, Grants: append(grants, w.binding(account.Email, name, name))}),
	}
}

// memberOf names a Kubernetes service account to IAM: as the Google account that it acts as, if any.
func (w *workloadsPlanner) memberOf(namespace, account string) string {
	for _, identity := range w.stack.Cluster.WorkloadIdentities {
		if identity.Name == account && identity.namespace() == namespace {
			return "serviceAccount:" + identity.account(w.plan.Scope, w.stack.Cluster.NodeAccount).Email
		}
	}
	for _, annotation := range w.ServiceAccountAnnotations {
		if annotation.Name == account && cmp.Or(annotation.Namespace, corev1.NamespaceDefault) == namespace {
			return "serviceAccount:" + annotation.Email
		}
	}
	return w.plan.workloadMember(namespace, account)
}

func (w *workloadsPlanner) addServiceAccountAnnotations() {
	seen := map[[2]string]bool{}
	for _, identity := range w.stack.Cluster.WorkloadIdentities {
		seen[[2]string{identity.namespace(), identity.Name}] = true
	}
	for i, annotation := range w.ServiceAccountAnnotations {
		at, namespace := w.at.field("serviceAccountAnnotations").index(i), cmp.Or(annotation.Namespace, corev1.NamespaceDefault)
		checkName(at.field("name"), annotation.Name, names.MaxLabel)
		checkNamespace(at.field("namespace"), annotation.Namespace)
		checkAccount(at.field("email"), annotation.Email)
		if seen[[2]string{namespace, annotation.Name}] && annotation.Name != "" {
			at.field("name").fail(annotation.Name, "this service account is given a Google account twice", "remove one of the two")
		}
		seen[[2]string{namespace, annotation.Name}] = true
		var access WorkloadAccess
		if valueOr(annotation.Bind, true) {
			access.Grants = []Grant{w.binding(annotation.Email, namespace, annotation.Name)}
		}
		w.add(at)(addons.AnnotatedAccount{Name: annotation.Name, Namespace: namespace, Identity: addons.Identity{
			Email: annotation.Email, Access: w.addAccess("account:"+namespace+"/"+annotation.Name, access),
		}}.Set())
	}
}
