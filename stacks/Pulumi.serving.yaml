# Two models behind one address, on one node with eight H100s. See docs/inference.md.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
  gkegpu:gpuPools:
    - name: serve
      machineType: a3-highgpu-8g
      zones: [us-central1-a]
      nodes: 1
      capacity: onDemand
      gpuDirect: false # no replica spans nodes
  gkegpu:inference:
    models:
      # Downloaded from Hugging Face. Scales on its queue, and has a LoRA adapter.
      - name: chat
        model: Qwen/Qwen3-8B
        minReplicas: 2
        maxReplicas: 4
        adapters:
          chat-support: gs://your-project-id-adapters/qwen3-8b/support
      # Streamed from a bucket. With gpus left out it gets two, the fewest that hold it.
      - name: reasoning
        model: Qwen/Qwen3-32B
        weights: gs://your-project-id-weights/qwen3-32b
        args: [--reasoning-parser=qwen3]
