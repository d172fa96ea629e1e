package manifests

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	admissionGroup = "admissionregistration.k8s.io"
	// KueueGroup is the API group of queues and flavors.
	KueueGroup = "kueue.x-k8s.io"
)

// Kinds that are treated specially.
var (
	NamespaceKind = schema.GroupKind{Kind: "Namespace"}
	SecretKind    = schema.GroupKind{Kind: "Secret"}
	PodKind       = schema.GroupKind{Kind: "Pod"}
	JobKind       = schema.GroupKind{Group: "batch", Kind: "Job"}
	CRDKind       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// builtIn lists the groups that every API server has, each with its kinds that have no namespace.
var builtIn = map[string][]string{
	"":                             {"Namespace", "Node", "PersistentVolume"},
	"apps":                         nil,
	"autoscaling":                  nil,
	"batch":                        nil,
	"policy":                       nil,
	"coordination.k8s.io":          nil,
	"discovery.k8s.io":             nil,
	"events.k8s.io":                nil,
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"networking.k8s.io":            {"IngressClass", "IPAddress", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},
	rbacGroup:                      {"ClusterRole", "ClusterRoleBinding"},
	admissionGroup: {
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "MutatingAdmissionPolicy",
		"MutatingAdmissionPolicyBinding", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	},
}

// fromGKE is the same for the groups that GKE installs.
var fromGKE = map[string][]string{
	"autoscaling.k8s.io":          nil,
	"autoscaling.x-k8s.io":        nil,
	"cloud.google.com":            {"ComputeClass"},
	"gateway.networking.k8s.io":   {"GatewayClass"},
	"inference.networking.k8s.io": nil,
	"monitoring.googleapis.com":   {"ClusterNodeMonitoring", "ClusterPodMonitoring", "ClusterRules", "GlobalRules"},
	"networking.gke.io":           {"GKENetworkParamSet", "Network", "NetworkLogging"},
	"snapshot.storage.k8s.io":     {"VolumeSnapshotClass", "VolumeSnapshotContent"},
}

// fromOurCharts is the same for the groups of the built-in charts that have kinds without a namespace.
var fromOurCharts = map[string][]string{
	"cert-manager.io":     {"ClusterIssuer"},
	"cilium.io":           {"CiliumClusterwideNetworkPolicy"},
	"external-secrets.io": {"ClusterExternalSecret", "ClusterPushSecret", "ClusterSecretStore"},
	"nvidia.com":          {"ClusterPolicy", "NVIDIADriver"},
	KueueGroup: {
		"AdmissionCheck", "ClusterQueue", "Cohort", "MultiKueueCluster", "MultiKueueConfig",
		"ProvisioningRequestConfig", "ResourceFlavor", "Topology", "WorkloadPriorityClass",
	},
}

// BuiltIn reports whether every API server has the object's group.
func (o *Object) BuiltIn() bool {
	_, ok := builtIn[o.GroupKind().Group]
	return ok
}

// FromGKE reports whether GKE installs the object's group.
func (o *Object) FromGKE() bool {
	_, ok := fromGKE[o.GroupKind().Group]
	return ok
}

// HoldsOthers reports whether deleting the object deletes others that the stack knows nothing of.
func (o *Object) HoldsOthers() bool {
	return o.GroupKind() == NamespaceKind || o.GroupKind() == CRDKind
}

// defines is the kind that a CRD adds.
func (o *Object) defines() schema.GroupKind {
	spec := o.tree().at("spec")
	return schema.GroupKind{Group: spec.text("group"), Kind: spec.at("names").text("kind")}
}

// Scopes says which kinds have no namespace, without asking a cluster.
type Scopes map[schema.GroupKind]bool

// ScopesOf reads the CRDs among objects.
func ScopesOf(objects []Object) Scopes {
	scopes := Scopes{}
	for i := range objects {
		if crd := &objects[i]; crd.GroupKind() == CRDKind {
			scopes[crd.defines()] = crd.tree().at("spec").text("scope") == "Cluster"
		}
	}
	return scopes
}

// Settle gives an object the namespace that the API server will: none, its own, or else the fallback.
// An unknown kind is taken to have one unless its name starts with Cluster. The API server drops a
// namespace that it has no use for.
func (s Scopes) Settle(o *Object, fallback string) {
	kind := o.GroupKind()
	clusterWide, known := s[kind]
	if !known {
		clusterWide = slices.Contains(slices.Concat(builtIn[kind.Group], fromGKE[kind.Group], fromOurCharts[kind.Group]), kind.Kind)
	}
	switch {
	case clusterWide:
		o.SetNamespace("")
	case o.GetNamespace() == "" && (known || !strings.HasPrefix(kind.Kind, "Cluster")):
		o.SetNamespace(fallback)
	}
}
