# Queues for Pathways jobs on 16 TPU chips. The TPU node pools themselves are made outside this stack.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
    cpuPools:
      - {name: cpu-np, machineType: n4-standard-64, zones: [us-central1-a], minNodes: 0, maxNodes: 8}
  gkegpu:workloads:
    kueue:
      tpu:
        accelerator: tpu-v6e-slice
        chips: 16
        pathways: {enabled: true}
