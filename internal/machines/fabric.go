package machines

// Transport is how NCCL reaches the GPUs of another node.
type Transport string

// The GPUDirect transports. A machine without one uses its primary network.
const (
	TCPX   Transport = "TCPX"
	TCPXO  Transport = "TCPXO"
	RDMA   Transport = "RDMA"
	DRANET Transport = "DRANET" // RDMA, with interfaces that pods claim as devices
)

// Fabric is a machine's network for traffic between GPUs. The zero value is none.
type Fabric struct {
	Transport Transport
	// NICs is how many network interfaces serve the GPUs.
	NICs int
	// MinVersions is as in Machine, for where GPUDirect needs a later GKE than the machine does.
	MinVersions []string
}

// OverTCP reports whether the transport is TCPX or TCPXO, which need a sidecar in each pod.
func (f Fabric) OverTCP() bool { return f.Transport == TCPX || f.Transport == TCPXO }

// OverRoCE reports whether the GPUs' interfaces are on a RoCE network, which lives in one zone.
func (f Fabric) OverRoCE() bool { return f.Transport == RDMA || f.Transport == DRANET }
