package kubelet

import (
	"net/netip"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
)

func TestExpandFollowsKubernetes(t *testing.T) {
	env := map[string]string{"RANK": "1", "KEY": "$(RANK)"}
	assert.Equal(t,
		[]string{"--rank=1", "$(KEY)", "$(UNSET)", "$(RANK)", "$RANK", "$1"},
		expandAll([]string{"--rank=$(RANK)", "$$(KEY)", "$(UNSET)", "$(KEY)", "$RANK", "$$$(RANK)"}, env))
}

func TestArgs(t *testing.T) {
	args := Args{"--names", "a", "b", "--port", "1", "--port=2", "--headless", "--secure=false", "--size=big"}
	names, _ := args.Values("--names")
	assert.Equal(t, []string{"a", "b"}, names)
	assert.Equal(t, "2", args.Value("--port", ""), "the last use wins")
	assert.Equal(t, "default", args.Value("--name", "default"))
	assert.True(t, args.Bool("--headless", false))
	assert.False(t, args.Bool("--secure", true))
	_, err := args.Number("--size", 1)
	assert.EqualError(t, err, `--size: "big" is not a number`)
}

func TestMountsStayInsideTheContainersFolder(t *testing.T) {
	c := &Container{Dir: t.TempDir()}
	assert.Equal(t, filepath.Join(c.Dir, "root", "etc", "file"), c.Path("/../../etc/file"))
}

func TestNetworkReachesOnlyWhatPodsExpose(t *testing.T) {
	listener, err := loopback.Listen()
	require.NoError(t, err)
	defer listener.Close()
	network, pod := NewNetwork(nil), netip.MustParseAddr("127.1.0.1")
	network.expose(pod, 8000, listener.Addr().String())

	assert.NoError(t, network.CheckTCP(t.Context(), "127.1.0.1:8000"))
	assert.ErrorContains(t, network.CheckTCP(t.Context(), listener.Addr().String()), "connection refused", "it listens, but for no pod at that address")
	network.forget(pod)
	assert.ErrorContains(t, network.CheckTCP(t.Context(), "127.1.0.1:8000"), "connection refused")
}

func TestControllerIsMovedToLoopbackAndKeepsItsSettings(t *testing.T) {
	c := &Container{
		Dir: t.TempDir(), Pod: &corev1.Pod{}, Spec: corev1.Container{Command: []string{"/manager"}},
		Args: Args{"/manager", "--config=/config.yaml", "--metrics-bind-address=:8443", "--zap-log-level=2"},
	}
	require.NoError(t, replaceFile(c.Path("/config.yaml"), []byte(`
health: {healthProbeBindAddress: ":8090"}
metrics: {bindAddress: ":8443"}
webhook: {port: 9444}
leaderElection:
namespace: mine
`)))
	l, err := readLaunch(c)
	require.NoError(t, err)
	webhook, health := l.ports()
	assert.Equal(t, []int32{9444, 8090}, []int32{webhook, health})

	require.NoError(t, l.localize(c, "lease"))
	assert.Equal(t, Args{"--config=/config.yaml", "--zap-log-level=2"}, l.args)
	assert.Equal(t, "127.0.0.1", l.text("webhook.host"))
	assert.Regexp(t, `^127\.0\.0\.1:\d+$`, l.text("health.healthProbeBindAddress"))
	assert.Equal(t, "0", l.text("metrics.bindAddress"))
	assert.Equal(t, "lease", l.text("leaderElection.resourceName"))
	assert.Equal(t, "mine", l.text("namespace"))
}
