# Up to eight B200 nodes with RDMA. Kueue asks Google for all of a job's nodes at once.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
  gkegpu:gpuPools:
    - name: train
      machineType: a4-highgpu-8g
      zones: [us-central1-b]
      maxNodes: 8
      capacity: queued
