package models

import "fmt"

// OverheadGiB is what activations, CUDA graphs and the runtime take of each GPU.
const OverheadGiB = 4

const (
	fp8Block  = 128
	kibPerGiB = 1 << 20
)

// Layout is how one replica is spread over GPUs.
type Layout struct {
	Tensor   int
	Pipeline int
}

// GPUs is the size of the replica.
func (l Layout) GPUs() int { return l.Tensor * l.Pipeline }

// Splits says why vLLM would refuse this tensor-parallel size, or is nil.
func (s Shape) Splits(tensor int) error {
	switch {
	case s.Heads%tensor != 0:
		return fmt.Errorf("its %d attention heads do not divide by %d", s.Heads, tensor)
	case s.KVHeads%tensor != 0 && tensor%s.KVHeads != 0:
		return fmt.Errorf("its %d KV heads neither divide by %d nor go into it", s.KVHeads, tensor)
	case s.FP8Width%(tensor*fp8Block) != 0:
		return fmt.Errorf("its FP8 layers of width %d do not divide into %d shares of whole %d-wide blocks", s.FP8Width, tensor, fp8Block)
	}
	return nil
}

// CacheTokens is how many tokens of KV cache fit beside the weights, when vLLM may use
// budgetGiB of each GPU. It is 0 when the weights themselves do not fit.
func (s Shape) CacheTokens(l Layout, budgetGiB float64) int {
	free := budgetGiB - OverheadGiB - (s.WeightsGiB+s.RequestGiB)/float64(l.GPUs())
	shares := min(l.Tensor, s.KVHeads) * l.Pipeline
	return int(max(free, 0) * kibPerGiB * float64(shares) / s.TokenKiB)
}

// UsableGiB is what CUDA sees of a GPU or partition that is sold with the given memory: an H100's
// 80 are 79.6. Those of 24 and less lose a sixteenth, as the L4 does to error correction.
func UsableGiB(nominal int) float64 {
	if nominal <= 24 {
		return float64(nominal) * 15 / 16
	}
	return float64(nominal) * 0.995
}
