// Package vllm stands in for vLLM. It loads no model and makes up its words, but it takes its port,
// names, adapters and key from its pod, guards the paths that vLLM guards, and queues as vLLM does.
package vllm

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
	"github.com/gkegpu/gkegpu/rehearsal/standin/kubelet"
)

// Image is the name of the image that the stand-in replaces.
const Image = "vllm-openai"

// Storage says who may read a bucket.
type Storage interface {
	BucketRoles(namespace, serviceAccount, bucket string) []string
	ProjectRoles(namespace, serviceAccount string) []string
}

// Servers runs the vLLM pods of one cluster.
type Servers struct {
	Storage Storage

	mu sync.Mutex
	// members counts the running servers of each rank of each multi-node replica.
	members map[member]int
}

type member struct {
	leader string
	rank   int32
}

// Run is the Program of a vLLM container.
func (s *Servers) Run(ctx context.Context, c *kubelet.Container) error {
	o, err := parse(c)
	if err != nil {
		return err
	}
	for _, bucket := range buckets(c, o.model) {
		if !s.mayRead(c.Pod.Namespace, c.Pod.Spec.ServiceAccountName, bucket) {
			return fmt.Errorf("service account %s may not read gs://%s", c.Pod.Spec.ServiceAccountName, bucket)
		}
	}
	s.join(member{o.leader, o.rank}, 1)
	defer s.join(member{o.leader, o.rank}, -1)
	if o.headless {
		<-ctx.Done()
		return nil
	}
	listener, err := c.Listen(ctx, o.port)
	if err != nil {
		return err
	}
	return loopback.Serve(ctx, listener, newServer(c.Pod.Name, o, func() bool { return s.complete(o) }))
}

func (s *Servers) mayRead(namespace, account, bucket string) bool {
	readers := []string{"roles/storage.objectViewer", "roles/storage.objectUser", "roles/storage.objectAdmin", "roles/storage.admin"}
	held := slices.Concat(s.Storage.BucketRoles(namespace, account, bucket), s.Storage.ProjectRoles(namespace, account))
	return slices.ContainsFunc(held, func(role string) bool { return slices.Contains(readers, role) })
}

func (s *Servers) join(m member, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.members == nil {
		s.members = map[member]int{}
	}
	s.members[m] += count
}

// complete reports whether a server of every rank has joined the replica, so that the model can load.
func (s *Servers) complete(o options) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for rank := range o.nodes {
		if s.members[member{o.leader, rank}] == 0 {
			return false
		}
	}
	return true
}
