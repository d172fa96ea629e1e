// Only these modules' CRD files are used, so nothing imports them and this file is not tidied.
module github.com/gkegpu/gkegpu/rehearsal/tools/crds

go 1.26.8

require (
	github.com/GoogleCloudPlatform/gke-networking-api v0.2.11
	sigs.k8s.io/gateway-api v1.6.3
	sigs.k8s.io/gateway-api-inference-extension v1.6.2
)
