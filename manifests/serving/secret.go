package serving

import (
	"path"

	"github.com/gkegpu/gkegpu/manifests"
)

// The Secrets in the serving namespace.
const (
	APIKeySecret      = "api-key"
	HuggingFaceSecret = "hugging-face"
	TLSSecret         = "gateway-tls"
	// SecretField holds the value in the first two.
	SecretField = "value"
)

// Secret is rendered empty, since its value never passes through the plan.
type Secret struct {
	Name string
	Ref  manifests.Ref
	// Readers are the objects whose pods take the value as they start.
	Readers []manifests.Ref
}

// Secrets lists those that the site has.
func (s Site) Secrets() []Secret {
	secret := func(name string, reads func(Model) bool) Secret {
		found := Secret{Name: name, Ref: s.ref("Secret", name)}
		for _, m := range s.Models {
			if reads(m) {
				found.Readers = append(found.Readers, s.ref(m.ServerKind(), m.ServerName()))
			}
		}
		return found
	}
	secrets := []Secret{secret(APIKeySecret, func(Model) bool { return true })}
	if token := secret(HuggingFaceSecret, func(m Model) bool { return m.Server.HuggingFaceToken }); len(token.Readers) > 0 {
		secrets = append(secrets, token)
	}
	if s.Gateway.TLSSecret {
		secrets = append(secrets, secret(TLSSecret, func(Model) bool { return false }))
	}
	return secrets
}

func (s Site) ref(kind, name string) manifests.Ref {
	return manifests.Ref(kind + ":" + path.Join(s.Namespace, name))
}
