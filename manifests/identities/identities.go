// Package identities is the Kubernetes side of Workload Identity.
package identities

import (
	"embed"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/manifests"
)

//go:embed accounts.yaml
var templates embed.FS

// Account is a Kubernetes service account that acts as the Google one at Email.
type Account struct {
	Name      string
	Namespace string
	Email     string
}

// Objects renders the accounts, and those of their namespaces that a cluster does not come with.
func Objects(accounts []Account) ([]manifests.Object, error) {
	var namespaces []string
	for _, account := range accounts {
		builtIn := account.Namespace == corev1.NamespaceDefault || strings.HasPrefix(account.Namespace, "kube-")
		if !builtIn && !slices.Contains(namespaces, account.Namespace) {
			namespaces = append(namespaces, account.Namespace)
		}
	}
	objects, err := manifests.Render(templates, "accounts.yaml", struct {
		Namespaces []string
		Accounts   []Account
	}{namespaces, accounts})
	for i := range objects {
		object := &objects[i]
		object.Keep = object.HoldsOthers()
		object.Patch = object.GetName() == "default" // Kubernetes makes this account in every namespace
	}
	return objects, err
}
