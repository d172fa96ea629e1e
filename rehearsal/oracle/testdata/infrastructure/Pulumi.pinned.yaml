# The choices that are furthest from the defaults.
config:
  gcp:project: test-project
  gcp:region: us-central1
  gkegpu:network: {flowLogs: true, ipv6GoogleAccess: false}
  gkegpu:cluster:
    zone: us-central1-b
    authorizedNetworks: [203.0.113.0/24]
    googleCloudAccess: true
    privateNodes: false
    securityGroup: gke-security-groups@example.com
    releaseChannel: none
    version: "1.34"
    dataplane: legacy
    autoscalingProfile: balanced
    maintenance: {hours: 6}
    addons: {networkPolicy: true, httpLoadBalancing: false, persistentDisk: false, filestore: true, dnsCache: true, verticalPodAutoscaling: true}
    observability: {logs: [], metrics: []}
    encryption: {key: projects/keys-project/locations/us-central1/keyRings/ring/cryptoKeys/secrets}
    nodeAccount: {email: gke-nodes@test-project.iam.gserviceaccount.com}
    systemPool: {nodes: 2, version: "1.33", imageType: UBUNTU_CONTAINERD, secureBoot: false}
    autoProvisioning: {cpu: {min: 8, max: 64}, memoryGb: {max: 256}, diskType: pd-ssd, autoUpgrade: false}
