# What the random stacks are drawn from. A key that ends in [] is one item of that list.

# These name things outside the stack: its project, what already exists, files, addresses, commands.
untouched: [gcp:project, gcp:region, gkegpu:chartSources, existing, existingPools, manifests, queueFile, charts, authCommand]

other:
  number: [0, 1, 2, 3, 4, 8, 16, 18, 19, 32, 40, 64, 110, 200, 256, 1000, 0.5]
  string:
    - a
    - team
    - research-2
    - a-name-that-is-as-long-as-forty-letters0
    - Upper
    - example.com/key
    - "true"
    - "007"
    - "${x} $(x) {{x}} 'q\" #: é"

values:
  gkegpu:gpuPools[]:
    - {name: l4, machineType: g2-standard-24, zones: [us-central1-a, us-central1-b], minNodes: 0, maxNodes: 4}
    - {name: spot, machineType: a3-highgpu-4g, zones: [us-central1-a], nodes: 2, capacity: spot}
    - {name: flex, machineType: a3-ultragpu-8g, zones: [us-central1-b], maxNodes: 4, capacity: flexStart}
    - {name: queued, machineType: a3-megagpu-8g, zones: [us-central1-a], maxNodes: 8, capacity: queued}
    - {name: b200, machineType: a4-highgpu-8g, zones: [us-central1-c], nodes: 2, capacity: spot}
    - {name: pinned, machineType: a4x-highgpu-4g, zones: [us-central1-b], nodes: 22, reservation: racks, subBlocks: [b1/s1, b1/s2]}
    - {name: sliced, machineType: a2-highgpu-2g, zones: [us-central1-a], nodes: 1, migPartition: 1g.5gb}
    - {name: shared, machineType: g2-standard-8, zones: [us-central1-a], nodes: 2, sharing: timeSharing, sharedClients: 4}
    - {name: t4, machineType: n1-standard-8, zones: [us-central1-f], nodes: 1, accelerator: {type: nvidia-tesla-t4, count: 1, memoryGb: 16}}
  cpuPools[]:
    - {name: cpu, machineType: n2-standard-16, nodes: 3}
    - {name: arm, machineType: c4a-standard-8, zones: [us-central1-a], maxNodes: 5, spot: true}
  models[]:
    - {name: small, model: Qwen/Qwen3-8B, gpus: 1}
    - {name: scaled, model: Qwen/Qwen3-8B, pool: train, minReplicas: 1, maxReplicas: 2}
    - {name: wide, model: Qwen/Qwen3-32B, pool: train, gpus: 16}
  exclusions[]:
    - {name: launch, start: "2026-01-01", end: "2026-01-20"}
    - {name: long, start: "2026-03-01T00:00:00Z", end: "2026-08-01", scope: noMinorUpgrades}
  autoProvisioning:
    - {cpu: {max: 100}, memoryGb: {max: 400}}
    - {cpu: {min: 4, max: 400}, memoryGb: {max: 4000}, gpus: {nvidia-l4: {max: 8}}}
  machineType:
    [a2-highgpu-1g, a2-megagpu-16g, a2-ultragpu-4g, a3-highgpu-1g, a3-highgpu-8g, a3-megagpu-8g, a3-megagpu-8g-nolssd, a3-ultragpu-8g,
     a4-highgpu-8g, a4x-highgpu-4g, a4x-maxgpu-4g-metal, g2-standard-4, g2-standard-96, g4-standard-12, g4-standard-384,
     e2-standard-8, n2-highmem-8, c4-standard-16, t2a-standard-8]
  type: [nvidia-tesla-t4, nvidia-l4]
  zone: [us-central1-a, us-central1-b]
  zones: [[us-central1-a], [us-central1-b], [us-central1-a, us-central1-c], [us-east1-b]]
  version: ["1.31", "1.32", "1.33", "1.34", "1.35", 1.34.1-gke.1829001, 0.17.8, v1.1.1]
  freezeUntil: [none, "2026-01-01"]
  reservation: [held, projects/other-project/reservations/held, held/reservationBlocks/b1]
  subBlocks: [[b1/s1], [b1/s1, b2/s1]]
  migPartition: [1g.5gb, 1g.10gb, 3g.40gb, 1g.24gb]
  authorizedNetworks: [[10.0.0.0/8], [203.0.113.0/24, 198.51.100.7/32], [0.0.0.0/0]]
  nodeRange: [10.0.0.0/26, 10.8.0.0/22, 192.168.0.0/18, 10.112.0.0/20]
  podRange: [10.4.0.0/19, 10.64.0.0/12, 100.64.0.0/16]
  serviceRange: [10.0.32.0/28, 10.9.0.0/16, 10.0.48.0/20]
  controlPlaneRange: [172.16.0.0/28, 10.0.64.16/28]
  proxyRange: [10.0.50.0/26, 172.17.0.0/23]
  gpuRange: [10.200.0.0/16, 172.16.0.0/12]
  start: ["03:00", "23:30"]
  email: [given@other-project.iam.gserviceaccount.com, given-account@other-project.iam.gserviceaccount.com]
  serviceAccount: [given-account@other-project.iam.gserviceaccount.com]
  securityGroup: [gke-security-groups@example.com]
  roles: [[roles/storage.objectViewer], [roles/logging.logWriter, roles/viewer]]
  key: [team, example.com/key, projects/keys-project/locations/us-central1/keyRings/ring/cryptoKeys/key]
  labels: [{team: research}, {example.com/tier: gold, n: "1"}]
  gkegpu:labels: [{team: research}, {cost_centre: "007", é: ""}]
  create: &durations [90s, 45m, 2h, 168h]
  update: *durations
  delete: *durations
  maxRunDuration: *durations
  requestTimeout: *durations
  startupTimeout: *durations
  cpu: [500m, "2"]
  memory: [512Mi, 8Gi]
  disk: [100Gi]
  image: ["example.com/image:1.2"]
  hostname: [models.example.com]
  weights: ["gs://some-bucket/weights"]
  adapters: [{sql: org/sql-lora}]
