// Package names derives the names of cloud resources and Kubernetes objects.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// Length limits that Google Cloud and Kubernetes set.
const (
	MaxCluster = 40
	MaxPool    = 40
	MaxAccount = 30
	MaxLabel   = 63 // VPCs, subnets, firewall rules, policies, and Kubernetes DNS labels
)

const hashLength = 6

var (
	valid   = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	foreign = regexp.MustCompile(`[^a-z0-9]+`)
)

// Valid reports whether name is lower-case letters, digits and inner hyphens, with a letter first.
func Valid(name string, limit int) bool {
	return len(name) <= limit && valid.MatchString(name)
}

// Join joins parts with hyphens into a valid name. A name that has to be cut or respelt
// ends in a hash of the original, so that different inputs keep different names.
func Join(limit int, parts ...string) string {
	name := strings.Join(parts, "-")
	if Valid(name, limit) {
		return name
	}
	return withHash(limit, name, name)
}

// Unique is Join with a hash of the parts always at the end, for a name that must differ
// wherever the parts do: "a-b", "c" from "a", "b-c".
func Unique(limit int, parts ...string) string {
	return withHash(limit, strings.Join(parts, "-"), strings.Join(parts, "\x00"))
}

// Suggest respells a name so that it is valid.
func Suggest(name string, limit int) string {
	stem := strings.Trim(foreign.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if stem == "" || stem[0] < 'a' {
		stem = "x" + stem
	}
	return strings.TrimRight(stem[:min(len(stem), limit)], "-")
}

func withHash(limit int, name, identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return Suggest(name, limit-hashLength-1) + "-" + hex.EncodeToString(sum[:])[:hashLength]
}
