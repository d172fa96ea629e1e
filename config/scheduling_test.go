package config_test

import "testing"

const oneSmallSystemNode = `gkegpu:cluster:
  authorizedNetworks: [203.0.113.0/24]
  zone: us-central1-a
  systemPool: {machineType: e2-standard-4, nodes: 1}
`

func TestAControllerLargerThanEveryNodeIsRefused(t *testing.T) {
	assertRefused(t, `gkegpu:workloads: {kueue: {cpu: "8"}}
gkegpu:gpuPools: [{name: big, machineType: g2-standard-32, zones: [us-central1-a], nodes: 1}]`,
		"gkegpu:cluster.systemPool", "kueue", "system (e2-standard-4) has 3920m of cpu on a node, and it asks for 8",
		"big (g2-standard-32) has the taint nvidia.com/gpu")
}

func TestControllersMustFitTogether(t *testing.T) {
	planFrom(t, oneSmallSystemNode+`gkegpu:workloads: {kueue: {cpu: "3"}}`)
	assertRefused(t, oneSmallSystemNode+`gkegpu:workloads: {kueue: {cpu: "3"}, jobset: {cpu: "1"}}`,
		"gkegpu:cluster.systemPool", "jobset", "is full at 1 node")
}

func TestNodeSoftwareThatSelectsNoPoolIsRefused(t *testing.T) {
	assertRefused(t, `gkegpu:gpuPools: [{name: train, machineType: a3-megagpu-8g, zones: [us-central1-a], nodes: 2, capacity: spot}]
gkegpu:workloads:
  nodeSoftware:
    tcpxo:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: In, values: [nvidia-b200]}]}]`,
		"gkegpu:workloads", "DaemonSet kube-system/nccl-tcpxo-installer", "selects no pool")
}
