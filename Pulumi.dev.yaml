# The smallest useful stack: one Spot node with two H100s, serving one model.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
    deletionProtection: false
  gkegpu:gpuPools:
    - name: gpu
      machineType: a3-highgpu-2g
      zones: [us-central1-a]
      nodes: 1
      capacity: spot
  gkegpu:inference:
    models:
      - {name: chat, model: Qwen/Qwen3-8B, pool: gpu, replicas: 2, gpus: 1}
