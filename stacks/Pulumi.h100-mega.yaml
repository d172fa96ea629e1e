# Eight reserved H100 Mega nodes, joined by GPUDirect-TCPXO, and shared by two teams.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
    freezeUntil: "2027-06-01" # no node upgrades until then: set it to after your runs
  gkegpu:gpuPools:
    - name: train
      machineType: a3-megagpu-8g
      zones: [us-central1-a]
      nodes: 8
      capacity: reservation
      reservation: my-reservation
  gkegpu:workloads:
    kueue:
      teams:
        - {name: research, share: 3}
        - {name: product, share: 1}
