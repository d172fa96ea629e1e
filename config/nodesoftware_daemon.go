package config

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/manifests/nodes"
)

// NodeDaemon overrides one of the DaemonSets on GPU nodes.
type NodeDaemon struct {
	// Enabled is true when unset. Turn it off to install the software yourself.
	Enabled *bool `json:"enabled,omitzero"`
	// Image is the repository, without a tag, as for a mirror. Unset, it is Google's.
	Image string `json:"image,omitzero"`
	// Version is the image's tag or digest. Unset, it is the one that this release pins.
	Version string `json:"version,omitzero"`
	// Affinity is a pod's affinity, in place of ours. Unset, it selects the nodes that need the software.
	Affinity map[string]any `json:"affinity,omitzero"`
	// MaxUnavailable is how many nodes a change reaches at once, such as "2" or 50%. Unset, it is 25%, and 1% for asapdLite.
	MaxUnavailable string `json:"maxUnavailable,omitzero"`
}

// TCPInstaller overrides the TCPX or TCPXO installer.
type TCPInstaller struct {
	NodeDaemon
	// SidecarImage, with its tag, runs beside each job. Unset, it is the one that Google pairs with version.
	SidecarImage string `json:"sidecarImage,omitzero"`
}

const (
	repositoryForm = `[a-z0-9][-a-z0-9._]{0,100}(:\d{1,5})?(/[a-z0-9][-a-z0-9._]{0,100}){1,8}`
	tagForm        = `\w[-\w.]{0,127}`
	digestForm     = `sha256:[0-9a-f]{64}`
)

var (
	imageRepository = regexp.MustCompile(`^` + repositoryForm + `$`)
	imageVersion    = regexp.MustCompile(`^(` + tagForm + `|` + digestForm + `)$`)
	pinnedReference = regexp.MustCompile(`^` + repositoryForm + `(:` + tagForm + `|(:` + tagForm + `)?@` + digestForm + `)$`)
	rolloutSize     = regexp.MustCompile(`^([1-9]\d{0,3}|([1-9]\d?|100)%)$`)
)

const floatingTag = "latest"

func (d NodeDaemon) override(at key, daemon nodes.Daemon) nodes.Daemon {
	if !valueOr(d.Enabled, true) {
		refuseAllBut(at, d, "enabled is false, so this has no effect", "remove one of the two", "enabled")
		return daemon
	}
	if d.Image != "" && !imageRepository.MatchString(d.Image) {
		at.field("image").fail(d.Image, "this is not an image's repository", "write one such as "+daemon.Repository+", and its tag in version")
	}
	if d.Version != "" && (!imageVersion.MatchString(d.Version) || d.Version == floatingTag) {
		at.field("version").fail(d.Version, "this does not pin an image, so that nodes would all run the same", "write a tag or digest such as "+daemon.Version)
	}
	if rolloutSize.MatchString(d.MaxUnavailable) {
		daemon.MaxUnavailable = intstr.Parse(d.MaxUnavailable)
	} else if d.MaxUnavailable != "" {
		at.field("maxUnavailable").fail(d.MaxUnavailable, "this is not a number or a share of nodes above zero", `write one such as "2" or 50%`)
	}
	if d.Affinity != nil {
		daemon.Affinity = cmp.Or(parseAffinity(at.field("affinity"), d.Affinity), daemon.Affinity)
	}
	return d.withImage(daemon)
}

func (d NodeDaemon) withImage(daemon nodes.Daemon) nodes.Daemon {
	daemon.Repository, daemon.Version = cmp.Or(d.Image, daemon.Repository), cmp.Or(d.Version, daemon.Version)
	return daemon
}

func parseAffinity(at key, fields map[string]any) *corev1.Affinity {
	var affinity corev1.Affinity
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, &affinity, true)
	switch node := affinity.NodeAffinity; {
	case err != nil:
	case node == nil || node.RequiredDuringSchedulingIgnoredDuringExecution == nil:
		at.fail(nil, "this would run a privileged pod on every node", "select nodes with nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution")
		return nil
	default:
		if _, err = nodeaffinity.NewNodeSelector(node.RequiredDuringSchedulingIgnoredDuringExecution); err == nil {
			return &affinity
		}
	}
	at.fail(nil, "this is not a pod's affinity: "+err.Error(), "write it as in a pod's spec, starting with nodeAffinity")
	return nil
}

func (t TCPInstaller) checkSidecar(at key, transport machines.Transport) {
	fallback, paired := nodes.SidecarImage(transport, t.Version)
	switch {
	case t.SidecarImage == "":
		if t.Version != "" && t.Version != floatingTag && !paired {
			at.field("version").warn(t.Version, "the sidecar that goes with this version is not known here, so jobs get "+fallback,
				"set sidecarImage to the one that Google's release notes pair with it")
		}
	case !pinnedReference.MatchString(t.SidecarImage) || strings.HasSuffix(t.SidecarImage, ":"+floatingTag):
		at.field("sidecarImage").fail(t.SidecarImage, "this is not an image with a fixed tag or digest", "write one such as "+fallback)
	}
}

// tcpImages are the plugin on the nodes and the sidecar in the pods, which must be of one release.
func (n NodeSoftware) tcpImages(transport machines.Transport) (plugin, sidecar string) {
	settings, installer := n.TCPX, nodes.TCPXInstaller()
	if transport == machines.TCPXO {
		settings, installer = n.TCPXO, nodes.TCPXOInstaller()
	}
	installer = settings.withImage(installer)
	sidecar, _ = nodes.SidecarImage(transport, installer.Version)
	return installer.Image(), cmp.Or(settings.SidecarImage, sidecar)
}
