# Up to four H200 nodes with RDMA. They start when a job needs them, and run for at most two days.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
  gkegpu:gpuPools:
    - name: train
      machineType: a3-ultragpu-8g
      zones: [us-central1-b]
      maxNodes: 4
      capacity: flexStart
      maxRunDuration: 48h
