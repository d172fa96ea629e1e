# GKE creates and removes pools as pods need them, within limits for the whole cluster.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
    zones: [us-central1-a, us-central1-b]
    autoProvisioning:
      cpu: {max: 1000}
      memoryGb: {max: 6000}
      gpus:
        nvidia-l4: {max: 16}
        nvidia-tesla-a100: {max: 8}
    cpuPools:
      - name: batch
        machineType: n2-standard-16
        spot: true
        maxNodes: 8
        taints: [{key: batch}]
