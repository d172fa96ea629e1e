package netpolicy

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

func TestAdmits(t *testing.T) {
	server := kubelet.Backend{Port: 8000, Pod: &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "serving", Labels: map[string]string{"app": "server"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8000}}}}},
	}}
	proxies := Source{Range: netip.MustParsePrefix("10.0.16.0/23")}
	neighbour := Source{Namespace: "serving", Labels: map[string]string{"app": "picker"}}
	stranger := Source{Namespace: "other", Labels: map[string]string{"app": "picker"}}

	for spec, want := range map[string][]Source{
		`podSelector: {matchLabels: {app: another}}`: {proxies, neighbour, stranger},
		`ingress: []`:                        nil,
		`ingress: [{}]`:                      {proxies, neighbour, stranger},
		`ingress: [{ports: [{port: http}]}]`: {proxies, neighbour, stranger},
		`ingress: [{ports: [{port: 7000, endPort: 9000}]}]`:                                             {proxies, neighbour, stranger},
		`ingress: [{ports: [{port: 8001}, {port: 8000, protocol: UDP}]}]`:                               nil,
		`ingress: [{from: [{ipBlock: {cidr: 0.0.0.0/0}}]}]`:                                             {proxies},
		`ingress: [{from: [{ipBlock: {cidr: 10.0.16.0/24}}]}]`:                                          nil,
		`ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.17.0/24]}}]}]`:                    nil,
		`ingress: [{from: [{podSelector: {matchLabels: {app: picker}}}]}]`:                              {neighbour},
		`ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}}]}]`: {stranger},
		`ingress: [{from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: another}}}]}]`:      nil,
	} {
		policy := networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "serving"}}
		require.NoError(t, yaml.UnmarshalStrict([]byte("{policyTypes: [Ingress], "+spec+"}"), &policy.Spec))
		var admitted []Source
		for _, source := range []Source{proxies, neighbour, stranger} {
			if Admits([]networkingv1.NetworkPolicy{policy}, source, server) {
				admitted = append(admitted, source)
			}
		}
		assert.Equal(t, want, admitted, spec)
	}
}
