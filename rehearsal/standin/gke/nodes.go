package gke

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pools holds the cluster's node pools.
type pools struct {
	client client.Client
	cache  client.Client

	mu     sync.Mutex
	byName map[string]*pool
	// helped holds the pods for which the autoscaler has made room already.
	helped map[types.UID]bool
}

type pool struct {
	// spare holds the nodes that the autoscaler may add.
	spare []corev1.Node
	// present holds the names of the pool's nodes in the cluster.
	present []string
}

func (p *pools) named(name string) *pool {
	if p.byName[name] == nil {
		p.byName[name] = &pool{}
	}
	return p.byName[name]
}

// SetSpareNodes says which nodes the autoscaler may add to a pool when pods need them.
func (c *Cluster) SetSpareNodes(pool string, nodes []corev1.Node) {
	c.pools.mu.Lock()
	defer c.pools.mu.Unlock()
	c.pools.named(pool).spare = nodes
}

// SetNodes makes nodes the Ready nodes of a pool, beside the spare ones that the autoscaler has
// added. Any other node of the pool goes, and so do its pods.
func (c *Cluster) SetNodes(ctx context.Context, name string, nodes []corev1.Node) error {
	c.pools.mu.Lock()
	defer c.pools.mu.Unlock()
	pool := c.pools.named(name)
	wanted := slices.Clone(nodes)
	for _, node := range pool.spare {
		if slices.Contains(pool.present, node.Name) {
			wanted = append(wanted, node)
		}
	}
	for _, name := range pool.present {
		if !slices.ContainsFunc(wanted, func(node corev1.Node) bool { return node.Name == name }) {
			if err := c.direct.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("remove node %s: %w", name, err)
			}
		}
	}
	pool.present = nil
	for _, node := range wanted {
		if err := c.pools.register(ctx, pool, node.DeepCopy()); err != nil {
			return fmt.Errorf("register node %s: %w", node.Name, err)
		}
	}
	return nil
}

// register creates a node, or updates what can change on a live one. No node controller runs,
// so it stays Ready without heartbeats.
func (p *pools) register(ctx context.Context, pool *pool, node *corev1.Node) error {
	pool.present = append(pool.present, node.Name)
	now := metav1.Now()
	node.Status.Conditions = []corev1.NodeCondition{{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: now, LastTransitionTime: now,
	}}
	if err := p.client.Create(ctx, node.DeepCopy()); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Node{}
		if err := p.client.Get(ctx, client.ObjectKeyFromObject(node), live); err != nil {
			return err
		}
		live.Labels, live.Spec.Taints = node.Labels, node.Spec.Taints
		if err := p.client.Update(ctx, live); err != nil {
			return err
		}
		live.Status = node.Status
		return p.client.Status().Update(ctx, live)
	})
}
