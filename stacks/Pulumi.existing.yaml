# Adds a GPU pool, Kueue and a served model to a cluster that somebody else keeps. The preview lists
# what that cluster lacks, and destroy leaves it standing.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    existing: {name: platform, location: us-central1}
  gkegpu:network:
    proxySubnet: proxies
    proxyRange: 10.0.48.0/23
  gkegpu:gpuPools:
    - name: gpu
      machineType: a3-highgpu-2g
      zones: [us-central1-a]
      nodes: 1
      capacity: spot
  gkegpu:inference:
    models:
      - {name: chat, model: Qwen/Qwen3-8B, pool: gpu, gpus: 1}
