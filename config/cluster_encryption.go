package config

import (
	"regexp"

	"github.com/gkegpu/gkegpu/internal/names"
)

// Encryption encrypts the cluster's Secrets with a Cloud KMS key.
type Encryption struct {
	// Enabled without a key creates one, which rotates every 90 days. Unset, it is true if key is set.
	Enabled *bool `json:"enabled,omitzero"`
	// Key is an existing key in the cluster's region: projects/P/locations/L/keyRings/R/cryptoKeys/K.
	Key string `json:"key,omitzero"`
}

// EncryptionPlan has one of its fields set, or none for a key that Google holds.
type EncryptionPlan struct {
	Key string
	// KeyRingPrefix begins the name of the ring for a new key. Rings cannot be deleted, so each
	// life of the stack needs a name of its own.
	KeyRingPrefix string
}

var kmsKey = regexp.MustCompile(`^projects/[-a-z0-9.:]+/locations/([-a-z0-9]+)/keyRings/[-\w]{1,63}/cryptoKeys/[-\w]{1,63}$`)

func (e Encryption) plan(at key, p *Plan) EncryptionPlan {
	const roomForSuffix = 9
	switch parts := kmsKey.FindStringSubmatch(e.Key); {
	case e.Key == "" && !valueOr(e.Enabled, false):
		return EncryptionPlan{}
	case e.Key == "":
	case !valueOr(e.Enabled, true):
		at.field("key").fail(e.Key, "enabled is false, so this key would not be used", "remove one of the two")
	case parts == nil:
		at.field("key").fail(e.Key, "this is not the path of a Cloud KMS key", "write projects/P/locations/L/keyRings/R/cryptoKeys/K, without a version")
	case parts[1] != p.Region && regionName.MatchString(p.Region):
		at.field("key").fail(e.Key, "GKE takes only a key in the cluster's region, "+p.Region, "use a key there, or set enabled to true and remove key")
	}
	p.needs.apis = append(p.needs.apis, "cloudkms.googleapis.com")
	if e.Key != "" {
		return EncryptionPlan{Key: e.Key}
	}
	return EncryptionPlan{KeyRingPrefix: names.Join(names.MaxLabel-roomForSuffix, p.ClusterName) + "-"}
}
