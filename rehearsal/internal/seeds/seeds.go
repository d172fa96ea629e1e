// Package seeds repeats a randomised test, with the same draws on every run.
package seeds

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each runs test once for each seed, as the subtest seed-N. GKEGPU_SEEDS replaces the count.
func Each(t *testing.T, count int, test func(*testing.T, *rand.Rand)) {
	t.Helper()
	seeds, err := strconv.ParseUint(cmp.Or(os.Getenv("GKEGPU_SEEDS"), strconv.Itoa(count)), 10, 32)
	require.NoError(t, err, "GKEGPU_SEEDS")
	for seed := range seeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}
