# One A100 node whose two GPUs are each split into three isolated parts.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
  gkegpu:gpuPools:
    - name: notebooks
      machineType: a2-ultragpu-2g
      zones: [us-central1-a]
      nodes: 1
      migPartition: 2g.20gb
