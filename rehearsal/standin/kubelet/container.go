package kubelet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
)

// Program runs in place of an image until ctx ends. If it returns sooner, it has crashed and is restarted.
type Program func(ctx context.Context, container *Container) error

// Container is what a Program knows of its surroundings.
type Container struct {
	// Pod is the pod as it was when it started.
	Pod  *corev1.Pod
	Spec corev1.Container
	// Args are the command and its arguments, with $(VARIABLES) expanded.
	Args Args
	Env  map[string]string
	// Dir is the container's own folder.
	Dir string

	program Program
	kubelet *Kubelet
	running *runningPod

	mu    sync.Mutex
	state containerState
}

// Path says where a path inside the container is on this machine.
func (c *Container) Path(inside string) string {
	return filepath.Join(c.Dir, "root", filepath.Clean("/"+inside))
}

// Listen listens on one of the pod's ports until ctx ends.
func (c *Container) Listen(ctx context.Context, port int32) (net.Listener, error) {
	listener, err := loopback.Listen()
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	c.Expose(port, listener.Addr().String())
	return listener, nil
}

// Expose leads one of the pod's ports to a loopback address, until the Program returns.
func (c *Container) Expose(port int32, address string) {
	c.kubelet.Network.expose(c.running.ip, port, address)
}

// Credentials connect to the API server as the pod's service account.
func (c *Container) Credentials(ctx context.Context) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: c.Pod.Namespace, Name: c.Pod.Spec.ServiceAccountName}}
	if !slices.ContainsFunc(c.Spec.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return mount.MountPath == "/var/run/secrets/kubernetes.io/serviceaccount"
	}) {
		return nil, fmt.Errorf("the token of service account %s is not mounted", account.Name)
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To[int64](30 * 24 * 3600)}}
	if err := c.kubelet.client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(c.kubelet.mgr.GetConfig())
	config.BearerToken = request.Status.Token
	return config, nil
}

func (c *Container) currentState() containerState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

func (c *Container) setState(ctx context.Context, state containerState) {
	c.mu.Lock()
	changed := c.state != state
	c.state = state
	c.mu.Unlock()
	if changed {
		c.kubelet.notify(ctx, c.Pod)
	}
}

// supervise runs the program until ctx ends, and restarts it when it crashes.
func (c *Container) supervise(ctx context.Context) {
	const longestBackoff = 10 * time.Second
	for restarts := int32(0); ctx.Err() == nil; restarts++ {
		attempt, end := context.WithCancel(ctx)
		var probing sync.WaitGroup
		probing.Go(func() { c.awaitProbes(attempt, restarts) })
		err := c.program(attempt, c)
		end()
		probing.Wait()
		c.kubelet.Network.forget(c.running.ip)
		c.setState(ctx, crashed(restarts+1, cmp.Or(err, errors.New("the program ended"))))
		sleep(ctx, min(time.Duration(restarts+1)*time.Second, longestBackoff))
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// mount writes the container's Secrets and ConfigMaps under Dir. A source that has gone leaves its files, as on a node.
func (c *Container) mount(ctx context.Context, inputs podInputs) error {
	for _, mount := range c.Spec.VolumeMounts {
		i := slices.IndexFunc(c.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		files, _ := inputs.files(ctx, c.Pod.Spec.Volumes[i])
		if mount.SubPath != "" {
			if content, found := files[mount.SubPath]; found {
				files = map[string][]byte{"": content}
			}
		}
		// Controllers take tls.crt as the sign that tls.key is there too, so it is written later.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
			if err := replaceFile(c.Path(filepath.Join(mount.MountPath, name)), files[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

func replaceFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
