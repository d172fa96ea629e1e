package controlplane

import (
	_ "embed"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	certFile       = "server.crt"
	keyFile        = "server.key"
	tokenFile      = "tokens.csv"
	kubeconfigFile = "kubeconfig"
	admissionFile  = "admission.yaml"
	egressFile     = "egress.yaml"
	etcdData       = "etcd"

	// etcd wants a host and a port even in the name of a unix socket.
	etcdClientSocket = "localhost:2379"
	etcdPeerURL      = "unix://localhost:2380"
)

var (
	//go:embed admission.yaml
	admissionConfig []byte
	//go:embed egress.yaml
	egressConfig []byte
)

func (p *Plane) writeFiles() error {
	if err := os.MkdirAll(p.options.Dir, 0o700); err != nil {
		return err
	}
	tokens := fmt.Sprintf("%s,administrator,1,system:masters\n%s,control-plane,2,system:masters\n", p.options.Token, p.internalToken)
	for name, content := range map[string][]byte{
		certFile:      p.certificate.CertPEM,
		keyFile:       p.certificate.KeyPEM,
		tokenFile:     []byte(tokens),
		admissionFile: admissionConfig,
		egressFile:    egressConfig,
	} {
		if err := os.WriteFile(p.path(name), content, 0o600); err != nil {
			return err
		}
	}
	return WriteKubeconfig(p.InternalConfig(), p.path(kubeconfigFile))
}

// WriteKubeconfig writes the server, authority and token of config as a kubeconfig file.
func WriteKubeconfig(config *rest.Config, path string) error {
	const name = "rehearsal"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

func (p *Plane) etcdFlags() []string {
	return []string{
		"--data-dir=" + p.path(etcdData),
		"--listen-client-urls=unix://" + etcdClientSocket,
		"--advertise-client-urls=unix://" + etcdClientSocket,
		"--listen-peer-urls=" + etcdPeerURL,
		"--initial-advertise-peer-urls=" + etcdPeerURL,
		"--initial-cluster=default=" + etcdPeerURL,
		"--enable-grpc-gateway=false",
		"--unsafe-no-fsync",
		// A lone member still waits out one election before it serves.
		"--heartbeat-interval=50",
		"--election-timeout=250",
	}
}

func (p *Plane) apiServerFlags() []string {
	host, port, _ := net.SplitHostPort(p.address)
	return []string{
		"--etcd-servers=unix://" + filepath.Join(p.sockets, etcdClientSocket),
		"--bind-address=" + host,
		"--advertise-address=" + host,
		"--secure-port=" + port,
		"--tls-cert-file=" + p.path(certFile),
		"--tls-private-key-file=" + p.path(keyFile),
		"--token-auth-file=" + p.path(tokenFile),
		"--anonymous-auth=false",
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + p.path(keyFile),
		"--service-account-signing-key-file=" + p.path(keyFile),
		"--service-cluster-ip-range=127.96.0.0/16",
		"--endpoint-reconciler-type=none",
		"--egress-selector-config-file=" + p.path(egressFile),
		"--admission-control-config-file=" + p.path(admissionFile),
		// Nodes are born Ready, and no node controller runs to lift the taint that this plugin adds.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--allow-privileged",
		"--enable-priority-and-fairness=false",
		"--profiling=false",
	}
}

func (p *Plane) clientFlags() []string {
	return []string{
		"--kubeconfig=" + p.path(kubeconfigFile),
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=1000",
		"--kube-api-burst=1000",
	}
}

func (p *Plane) controllerManagerFlags() []string {
	controllers := []string{
		"clusterrole-aggregation", "cronjob", "daemonset", "deployment", "disruption", "endpoints", "endpointslice",
		"ephemeral-volume", "garbage-collector", "horizontal-pod-autoscaler", "job", "namespace",
		"persistentvolume-binder", "persistentvolume-protection", "persistentvolumeclaim-protection",
		"replicaset", "resourceclaim", "resourcequota", "root-ca-certificate-publisher", "serviceaccount",
		"statefulset", "ttl-after-finished",
	}
	return append(p.clientFlags(),
		"--controllers="+strings.Join(controllers, "-controller,")+"-controller",
		"--root-ca-file="+p.path(certFile),
		"--horizontal-pod-autoscaler-sync-period=2s",
		"--pvclaimbinder-sync-period=2s",
		// The default is a system folder, which the controller manager would create.
		"--flex-volume-plugin-dir="+p.path("volume-plugins"),
	)
}
