// Package components holds the five Pulumi components: Network, GKECluster, GPUPool,
// WorkloadComponents and InferenceGateway.
//
// Each takes its part of a config.Plan and never reads stack config, so any of them can be used
// from another program. DependsOn of a whole component holds back too much and can race; pass the
// concrete resources in its Ready field instead.
package components
