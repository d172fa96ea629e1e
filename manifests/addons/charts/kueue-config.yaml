apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
health: {healthProbeBindAddress: ":8081"}
metrics: {bindAddress: ":8443"}
webhook: {port: 9443}
leaderElection: {leaderElect: true}
clientConnection: {qps: 300, burst: 500}
controller:
  groupKindConcurrency:
    Job.batch: 5
    JobSet.jobset.x-k8s.io: 5
    Pod: 5
    Workload.kueue.x-k8s.io: 10
integrations:
  frameworks: {{ json . }}
# A job that holds GPUs while some of its pods cannot start goes back into the queue.
waitForPodsReady: {timeout: 30m, recoveryTimeout: 15m, blockAdmission: false}
resources:
  # GKE adds a request for each extra network to a pod, and a queue admits no request that it does not cover.
  excludeResourcePrefixes: [networking.gke.io.networks]
