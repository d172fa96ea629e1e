package session

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"strings"

	pulumiconfig "github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	certutil "k8s.io/client-go/util/cert"
)

// dummySecrets makes up the values of secrets, since a stack file's own are never decrypted.
type dummySecrets struct {
	certificate, privateKey []byte
}

// valueOf returns text that will do for any secret but the two halves of a TLS key pair, which
// the load balancer parses.
func (d *dummySecrets) valueOf(key string) (string, error) {
	name := strings.ToLower(key[strings.LastIndex(key, ":")+1:])
	if !strings.Contains(name, "tls") {
		return "rehearsal-dummy-" + name, nil
	}
	if d.certificate == nil {
		var err error
		d.certificate, d.privateKey, err = certutil.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
		if err != nil {
			return "", err
		}
	}
	if strings.HasSuffix(name, "key") {
		return string(d.privateKey), nil
	}
	return string(d.certificate), nil
}

func (s *Session) encrypt(plaintext string) (string, error) {
	crypter, err := s.crypter()
	if err != nil {
		return "", err
	}
	return crypter.EncryptValue(context.Background(), plaintext)
}

// newCrypter derives the key that pulumi derives for the stack.
func (s *Session) newCrypter() (pulumiconfig.Crypter, error) {
	file, err := s.readConfigFile()
	if err != nil {
		return nil, err
	}
	fields := strings.Split(file.EncryptionSalt, ":")
	if len(fields) < 2 || fields[0] != "v1" {
		return nil, fmt.Errorf("pulumi wrote an encryptionsalt of an unknown form: %q", file.EncryptionSalt)
	}
	salt, err := base64.StdEncoding.DecodeString(fields[1])
	if err != nil {
		return nil, err
	}
	return pulumiconfig.NewSymmetricCrypterFromPassphrase(passphrase, salt), nil
}
