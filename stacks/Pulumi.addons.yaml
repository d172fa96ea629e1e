# Every add-on, beside one L4 node. Replace the DNS zone, the domain, the secret and the bucket with your own.
config:
  gcp:project: your-project-id
  gcp:region: us-central1
  gkegpu:cluster:
    authorizedNetworks: [YOUR_IP/32]
    dataplane: legacy # for Cilium alone; it rules out GPUDirect
    workloadIdentities:
      - {name: trainer, namespace: research}
  gkegpu:gpuPools:
    - {name: gpu, machineType: g2-standard-8, zones: [us-central1-a], nodes: 1, capacity: onDemand}
  gkegpu:workloads:
    certManager:
      enabled: true
      issuer: {email: platform@example.com, dnsZone: example-com}
    externalDns: {enabled: true, dnsZones: [example-com]}
    externalSecrets: {enabled: true, secrets: [wandb-api-key], namespaces: [research]}
    istio: {enabled: true, gateway: internal, domain: ml.example.com}
    cilium: {enabled: true}
    storageClasses:
      - {name: scratch, type: pd-ssd}
    buckets:
      - {name: datasets, bucket: your-datasets-bucket, namespace: research, serviceAccounts: [trainer], readOnly: true}
    manifests:
      - namespace: research
        content: |
          apiVersion: external-secrets.io/v1
          kind: ExternalSecret
          metadata:
            name: wandb
          spec:
            secretStoreRef: {kind: ClusterSecretStore, name: secret-manager}
            data:
              - secretKey: WANDB_API_KEY
                remoteRef: {key: wandb-api-key}
