package config

import (
	"cmp"
	"math/big"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkegpu/gkegpu/internal/machines"
	"github.com/gkegpu/gkegpu/manifests/nodes"
	"github.com/gkegpu/gkegpu/manifests/queues"
)

// stock is what jobs can have of one flavor when all its pools are at their largest.
type stock struct {
	flavor   queues.Flavor
	total    amounts
	nodeGPUs int64
}

// stocksOf lists a queue's flavors in the order in which Kueue is to try them: amd64 first, which
// is what an image that states nothing runs on, and then what is paid for anyway or cheapest.
func stocksOf(p *Plan, queue string) []stock {
	preference := []machines.Capacity{machines.Reservation, machines.OnDemand, machines.Spot, machines.FlexStart, machines.Queued}
	pools := slices.DeleteFunc(slices.Clone(p.GPUPools), func(g GPUPoolPlan) bool { return g.QueueName() != queue || len(g.Groups) == 0 })
	slices.SortFunc(pools, func(a, b GPUPoolPlan) int {
		return cmp.Or(cmp.Compare(a.Machine.Arch, b.Machine.Arch),
			cmp.Compare(slices.Index(preference, a.Capacity), slices.Index(preference, b.Capacity)), cmp.Compare(a.Flavor.Name, b.Flavor.Name))
	})

	var stocks []stock
	for _, pool := range pools {
		if len(stocks) == 0 || stocks[len(stocks)-1].flavor.Name != pool.Flavor.Name {
			stocks = append(stocks, stock{flavor: pool.Flavor, total: amounts{}, nodeGPUs: int64(pool.Devices)})
		}
		free := amounts{}
		for _, group := range pool.Groups {
			free.add(amountsOf(group.Allocatable), group.MaxNodes)
		}
		free.add(amountsOf(p.Inference.Held[pool.Name]), -1)
		for _, name := range []corev1.ResourceName{nodes.GPU, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			stocks[len(stocks)-1].total[name] += max(free[name], 0)
		}
	}
	return stocks
}

// divide gives each team its share of the GPUs, and the same share of the rest. It deals whole
// nodes where there are enough, since a job on GPUDirect can use no less.
func (s stock) divide(teams []Team) []amounts {
	shares, entitled := make([]int64, len(teams)), int64(0)
	for i, team := range teams {
		shares[i] = int64(*team.Share)
		entitled += min(shares[i], 1)
	}
	weights, gpus, unit := shares, s.total[nodes.GPU], int64(1)
	if gpus%s.nodeGPUs == 0 && gpus/s.nodeGPUs >= entitled {
		unit = s.nodeGPUs
	}
	if gpus > 0 {
		weights = apportion(gpus/unit, shares)
	}

	parts := make([]amounts, len(teams))
	for i := range parts {
		parts[i] = amounts{}
	}
	for name, total := range s.total {
		step := int64(1)
		if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
			step = mebi
		}
		for i, part := range apportion(total/step, weights) {
			parts[i][name] = part * step
		}
	}
	return parts
}

// apportion splits a whole number by the method of largest remainders, so that the parts add up to it.
func apportion(total int64, weights []int64) []int64 {
	var sum int64
	for _, weight := range weights {
		sum += weight
	}
	parts, remainders, order, left := make([]int64, len(weights)), make([]big.Int, len(weights)), make([]int, len(weights)), total
	for i, weight := range weights {
		part := new(big.Int).Mul(big.NewInt(total), big.NewInt(weight))
		part.QuoRem(part, big.NewInt(sum), &remainders[i])
		parts[i], order[i], left = part.Int64(), i, left-part.Int64()
	}
	slices.SortStableFunc(order, func(a, b int) int { return remainders[b].Cmp(&remainders[a]) })
	for _, i := range order[:left] {
		parts[i]++
	}
	return parts
}
