package gcp

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/gkegpu/gkegpu/rehearsal/standin/bridge"
)

// service is an enabled API.
type service struct {
	scoped
	Service          string
	DisableOnDestroy bool
}

func (s *service) id() string { return s.Project + "/" + s.Service }

func (s *service) admit(*Cloud, spec) error {
	return refuse(!strings.HasSuffix(s.Service, ".googleapis.com"), "Service '%s' does not exist", s.Service)
}

func (s *service) provision(c *Cloud) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enable(s.Project, s.Service)
	return nil
}

func (s *service) release(c *Cloud) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.DisableOnDestroy {
		delete(c.facts, enabled(s.Project, s.Service))
	}
	return nil
}

// enable turns on an API and, as Google does, those that it depends on.
func (c *Cloud) enable(project, service string) {
	c.facts[enabled(project, service)] = true
	if service == "container.googleapis.com" {
		for _, dependency := range []string{"compute", "iam", "iamcredentials", "monitoring", "artifactregistry"} {
			c.enable(project, dependency+".googleapis.com")
		}
	}
}

// serviceIdentity is the agent that Google keeps for one API in one project.
type serviceIdentity struct {
	scoped
	Service string
}

func (s *serviceIdentity) id() string  { return resolve(s.Service, s.Project, "services") }
func (s *serviceIdentity) api() string { return strings.TrimSuffix(s.Service, ".googleapis.com") }

func (s *serviceIdentity) admit(c *Cloud, _ spec) error { return c.requireAPI(s.Project, s.api()) }

func (s *serviceIdentity) computed() bridge.Properties {
	email := agentEmail(s.Project, s.api())
	return bridge.Properties{"email": email, "member": "serviceAccount:" + email}
}

func agentEmail(project, api string) string {
	domain, irregular := map[string]string{"container": "container-engine-robot", "compute": "compute-system"}[api]
	if !irregular {
		domain = "gcp-sa-" + api
	}
	return "service-" + projectNumber(project) + "@" + domain + ".iam.gserviceaccount.com"
}

// apisAgentEmail is the account with which managed instance groups create VMs.
func apisAgentEmail(project string) string {
	return projectNumber(project) + "@cloudservices.gserviceaccount.com"
}

type account struct {
	scoped
	AccountID, DisplayName string
}

func (a *account) email() string { return a.AccountID + "@" + a.Project + ".iam.gserviceaccount.com" }
func (a *account) id() string    { return accountID(a.email()) }

func (a *account) admit(*Cloud, spec) error {
	return firstOf(
		checkName(a.AccountID, 30),
		refuse(len(a.AccountID) < 6, "The account ID '%s' must have 6 to 30 characters", a.AccountID),
		refuse(len(a.DisplayName) > 100, "The display name must have at most 100 bytes"),
	)
}

func (a *account) computed() bridge.Properties {
	return bridge.Properties{
		"email": a.email(), "member": "serviceAccount:" + a.email(), "name": a.id(), "uniqueId": strconv.Itoa(int(digest(a.id()))),
	}
}

func accountID(email string) string {
	_, domain, _ := strings.Cut(email, "@")
	return path.Join("projects", strings.TrimSuffix(domain, ".iam.gserviceaccount.com"), "serviceAccounts", email)
}

var kmsNamePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,63}$`)

func checkKMSName(name string) error {
	return refuse(!kmsNamePattern.MatchString(name), "The name '%s' must match %s", name, kmsNamePattern)
}

type keyRing struct {
	scoped
	Location string
}

func (r *keyRing) id() string               { return resolve(r.Name, r.Project, "locations", r.Location, "keyRings") }
func (r *keyRing) admit(*Cloud, spec) error { return checkKMSName(r.Name) }

type cryptoKey struct {
	scoped
	KeyRing string
	Labels  map[string]string
}

func (k *cryptoKey) id() string { return path.Join(k.KeyRing, "cryptoKeys", k.Name) }

func (k *cryptoKey) admit(c *Cloud, _ spec) error {
	return firstOf(checkKMSName(k.Name), checkLabels(k.Labels), c.presume(k.KeyRing))
}
