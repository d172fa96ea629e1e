// Package controlplane runs a real Kubernetes control plane on loopback, without root.
package controlplane

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/gkegpu/gkegpu/rehearsal/internal/child"
	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

const startTimeout = 5 * time.Minute

// Options configures a control plane.
type Options struct {
	// Dir receives the control plane's data and logs.
	Dir   string
	Tools tools.Set
	// Token is the bearer token of the cluster's administrator.
	Token string
}

// Plane is a running control plane.
type Plane struct {
	options     Options
	certificate *loopback.Certificate
	// sockets is apart from Dir, because the path of a unix socket must be short.
	sockets       string
	address       string
	internalToken string
	processes     []*child.Process
	endpoint      *endpoint
	egress        egress
	cancel        context.CancelFunc
}

// Start starts etcd and the API server, and returns when the API server is ready.
// The control plane runs until Stop, whatever becomes of ctx.
func Start(ctx context.Context, options Options) (*Plane, error) {
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	plane := &Plane{options: options, internalToken: rand.Text(), cancel: cancel}
	err := plane.start(life)
	if err == nil {
		err = plane.waitFor(ctx, "/readyz")
	}
	if err != nil {
		plane.Stop()
		return nil, fmt.Errorf("start the control plane: %w", err)
	}
	return plane, nil
}

func (p *Plane) start(life context.Context) (err error) {
	if p.certificate, err = loopback.NewCertificate("localhost"); err != nil {
		return err
	}
	if p.sockets, err = os.MkdirTemp("", "plane"); err != nil {
		return err
	}
	if p.address, err = loopback.FreeAddress(); err != nil {
		return err
	}
	if p.endpoint, err = openEndpoint(life, p.address); err != nil {
		return err
	}
	if err := p.egress.listen(life, p.egressSocket()); err != nil {
		return err
	}
	if err := p.writeFiles(); err != nil {
		return err
	}
	if err := p.run("etcd", p.options.Tools.Etcd, p.etcdFlags()); err != nil {
		return err
	}
	return p.run("kube-apiserver", p.options.Tools.APIServer, p.apiServerFlags())
}

// StartControllers starts the scheduler and the controller manager. The garbage collector looks
// for new kinds only twice a minute, so install the cluster's own definitions first.
func (p *Plane) StartControllers(ctx context.Context) error {
	if err := p.run("kube-scheduler", p.options.Tools.Scheduler, p.clientFlags()); err != nil {
		return err
	}
	if err := p.run("kube-controller-manager", p.options.Tools.ControllerManager, p.controllerManagerFlags()); err != nil {
		return err
	}
	return p.waitFor(ctx, "/api/v1/namespaces/default/serviceaccounts/default")
}

func (p *Plane) run(name, program string, flags []string) error {
	cmd := exec.Command(program, flags...)
	cmd.Dir = p.sockets
	// The API server trusts the cluster's own authority for webhooks that name no other.
	cmd.Env = []string{"GOGC=300", "SSL_CERT_FILE=" + p.path(certFile)}
	process, err := child.StartLogged(cmd, p.path(name+".log"))
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	p.processes = append(p.processes, process)
	return nil
}

// waitFor waits until the API server answers a request for path, or a process ends.
func (p *Plane) waitFor(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	client, err := kubernetes.NewForConfig(p.InternalConfig())
	if err != nil {
		return err
	}
	for {
		body, err := client.RESTClient().Get().AbsPath(path).MaxRetries(0).DoRaw(ctx)
		if err == nil {
			return nil
		}
		for _, process := range p.processes {
			select {
			case <-process.Done():
				return process.Failure()
			default:
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w: %s", path, err, strings.TrimSpace(string(body)))
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// Endpoint is the address of the API server for clients outside the cluster, as 127.0.0.1:port.
func (p *Plane) Endpoint() string { return p.endpoint.address }

// Authority is the certificate that the API server serves with, and trusts.
func (p *Plane) Authority() *loopback.Certificate { return p.certificate }

// RESTConfig connects as the administrator, through Endpoint.
func (p *Plane) RESTConfig() *rest.Config { return p.config(p.Endpoint(), p.options.Token) }

// InternalConfig connects from inside the cluster, which an Outage does not affect.
func (p *Plane) InternalConfig() *rest.Config { return p.config(p.address, p.internalToken) }

func (p *Plane) config(address, token string) *rest.Config {
	return &rest.Config{
		Host:            "https://" + address,
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: p.certificate.CertPEM},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
}

// Outage cuts every connection to Endpoint and refuses new ones for the given time. It returns at once.
func (p *Plane) Outage(duration time.Duration) { p.endpoint.interrupt(duration) }

// Stop ends every process. The data is thrown away, so none gets time to shut down.
func (p *Plane) Stop() {
	p.cancel()
	for _, process := range slices.Backward(p.processes) {
		process.Stop(0)
	}
	_ = os.RemoveAll(p.sockets)
	_ = os.RemoveAll(p.path(etcdData))
}

func (p *Plane) path(name string) string { return filepath.Join(p.options.Dir, name) }

func (p *Plane) egressSocket() string { return filepath.Join(p.sockets, "egress") }
