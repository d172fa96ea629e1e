package config

// feature is something that only the cluster or its network can provide.
type feature string

const (
	featureDataplaneV2     feature = "Dataplane V2"
	featureLegacyDataplane feature = "the legacy dataplane"
	featureMultiNetworking feature = "multi-networking"
	featureBareMetal       feature = "a cluster without multi-networking and shielded nodes"
	featureNetworkPolicy   feature = "network policy"
	featureGatewayAPI      feature = "the Gateway API" // with HTTP load balancing and a proxy-only subnet
	featureGCSFuse         feature = "the Cloud Storage FUSE driver"
	featureFilestore       feature = "the Filestore driver"
	featurePrometheus      feature = "managed Prometheus"
	featureLeaderWorkerSet feature = "LeaderWorkerSet"
)

// needs is what pools, workloads and models ask of the cluster and network. A new cluster is
// given it, and an existing one is checked for it.
type needs struct {
	features     map[feature]key // with the first setting that asks for each
	versions     []versionNeed
	apis         []string // such as networkservices.googleapis.com
	webhookPorts []int    // of the webhooks in the user's manifests
}

// versionNeed is a floor on the GKE version.
type versionNeed struct {
	by   key
	what string // such as a machine type
	// floors are the first version that works in each minor, ascending. Later minors all work.
	floors []string
}

func (n *needs) require(f feature, by key) {
	if n.features == nil {
		n.features = map[feature]key{}
	}
	if !n.has(f) {
		n.features[f] = by
	}
}

func (n *needs) has(f feature) bool {
	_, ok := n.features[f]
	return ok
}
