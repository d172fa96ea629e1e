// Package session points the real pulumi CLI at a local cloud, with a throwaway stack made from a
// stack file. Nothing outside the session's own folder is changed, but for the program's build.
package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	pulumiconfig "github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gcp"
	"github.com/gkegpu/gkegpu/rehearsal/standin/gke"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// StackName is the name of every throwaway stack. It is not the stack file's own, because pulumi
// would delete that file along with a stack of its name.
const StackName = "rehearsal"

// Options says what to rehearse.
type Options struct {
	// StackFile is only ever read. Paths in it are relative to the working directory.
	StackFile string
	// ProjectDir is the absolute path of the folder with Pulumi.yaml. Unset, it is the checkout.
	ProjectDir string
	// WebhookDelay is how long after its pod is Ready Kueue's webhook starts to answer.
	WebhookDelay time.Duration
	// Latency is how long the cloud takes to create a cluster. Other resources take a share of it.
	Latency time.Duration
	// Progress is told about tools that have to be built first.
	Progress io.Writer
	// Transcript receives the output of previews and updates as it is written.
	Transcript io.Writer
}

// Session is a local cloud with one throwaway stack.
type Session struct {
	Options
	// Dir holds the session's state, plugins and logs.
	Dir   string
	Tools tools.Set
	Cloud *gcp.Cloud
	// StandInCharts are the folders of the charts that stand in for ones that cannot be reached.
	StandInCharts map[string]string

	checkout string
	token    string // the one bearer token that the cluster accepts
	env      []string
	plugins  []*http.Server
	crypter  func() (pulumiconfig.Crypter, error)
	secrets  dummySecrets
}

// Start checks the stack file, and only then starts anything. The error for a bad file is the
// config.Problems that check prints.
func Start(ctx context.Context, options Options) (*Session, error) {
	settings, _, err := resolve(options.StackFile)
	if err != nil {
		return nil, err
	}
	world, err := gcp.LoadWorld(options.StackFile)
	if err != nil {
		return nil, err
	}
	s := &Session{Options: options, token: rand.Text()}
	if s.checkout, err = tools.Checkout(); err != nil {
		return nil, err
	}
	if s.ProjectDir, err = filepath.EvalSymlinks(cmp.Or(s.ProjectDir, s.checkout)); err != nil {
		return nil, err
	}
	s.Progress, s.Transcript = cmp.Or(s.Progress, io.Discard), cmp.Or(s.Transcript, io.Discard)
	if s.Tools, err = tools.Find(ctx, s.Progress); err != nil {
		return nil, err
	}
	if s.StandInCharts, err = standInCharts(s.checkout); err != nil {
		return nil, err
	}
	if s.Dir, err = os.MkdirTemp("", "gkegpu-"); err != nil {
		return nil, err
	}
	if err := s.start(ctx, withoutPlaceholder(settings.Project), world); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) start(ctx context.Context, project string, world gcp.World) error {
	err := os.Mkdir(s.path("cluster"), 0o700)
	if err != nil {
		return err
	}
	s.Cloud, err = gcp.New(ctx, gcp.Options{
		World:     world,
		Project:   project,
		Latency:   s.Latency,
		Cluster:   gke.Options{Dir: s.path("cluster"), Tools: s.Tools, Token: s.token, WebhookDelay: s.WebhookDelay},
		OnCluster: s.writeKubeconfig,
	})
	if err != nil {
		return err
	}
	s.env = s.isolatedEnv(os.Environ())
	if err := errors.Join(s.installCommands(), s.installPlugins(ctx)); err != nil {
		return err
	}
	return s.createStack(ctx)
}

// Stop ends everything that the session started, and keeps its folder for the logs in it.
func (s *Session) Stop() error {
	var errs []error
	for _, plugin := range s.plugins {
		errs = append(errs, plugin.Close())
	}
	if s.Cloud != nil {
		s.Cloud.Close()
	}
	return errors.Join(errs...)
}

// Close stops the session and removes its folder.
func (s *Session) Close() error {
	return errors.Join(s.Stop(), os.RemoveAll(s.Dir))
}

// Plan is what the program will make of the stack's present settings.
func (s *Session) Plan() (*config.Plan, error) {
	_, plan, err := resolve(s.ConfigFile())
	return plan, err
}

// Settings are the stack's present settings.
func (s *Session) Settings() (*config.Stack, error) {
	return config.ReadFile(s.ConfigFile())
}

func resolve(stackFile string) (*config.Stack, *config.Plan, error) {
	settings, err := config.ReadFile(stackFile)
	if err != nil {
		return nil, nil, err
	}
	plan, err := settings.Resolve()
	return settings, plan, err
}

func standInCharts(checkout string) (map[string]string, error) {
	dir := filepath.Join(checkout, "rehearsal", "standin", "charts")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	charts := map[string]string{}
	for _, entry := range entries {
		if entry.IsDir() {
			charts[entry.Name()] = filepath.Join(dir, entry.Name())
		}
	}
	return charts, nil
}

func (s *Session) path(elements ...string) string {
	return filepath.Join(append([]string{s.Dir}, elements...)...)
}

func writeFile(path, content string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), mode)
}
