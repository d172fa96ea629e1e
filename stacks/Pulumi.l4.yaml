# Spot L4 nodes in any of three zones, from none up to six. Four containers take turns on each GPU.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
  gkegpu:gpuPools:
    - name: batch
      machineType: g2-standard-16
      zones: [us-central1-a, us-central1-b, us-central1-c]
      maxNodes: 6
      capacity: spot
      sharing: timeSharing
      sharedClients: 4
