# Two RTX PRO 6000 nodes, run by NVIDIA's GPU Operator in place of GKE's device plugin.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
  gkegpu:gpuPools:
    - name: render
      machineType: g4-standard-96
      zones: [us-central1-b]
      nodes: 2
      driver: gpuOperator
