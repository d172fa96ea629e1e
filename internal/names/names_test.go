package names_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/internal/names"
)

func TestJoinKeepsANameThatFits(t *testing.T) {
	assert.Equal(t, "gkegpu-dev", names.Join(names.MaxCluster, "gkegpu", "dev"))
}

// Derived names are in users' state, so their spelling must never change.
func TestDerivedNamesAreStable(t *testing.T) {
	assert.Equal(t, "gkegpu-prod-eu-d51c6e", names.Join(names.MaxCluster, "gkegpu", "Prod.EU"))
	assert.Equal(t, "a-b-c-695274", names.Unique(names.MaxLabel, "a-b", "c"))
	assert.NotEqual(t, names.Unique(names.MaxLabel, "a-b", "c"), names.Unique(names.MaxLabel, "a", "b-c"))
}

func TestDifferentInputsGiveDifferentValidNames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("abZ09-_.é ")
	inputs := map[string]string{}
	for range 2000 {
		var input strings.Builder
		for range random.IntN(50) {
			input.WriteRune(alphabet[random.IntN(len(alphabet))])
		}
		name := names.Join(names.MaxAccount, input.String())
		require.True(t, names.Valid(name, names.MaxAccount), "%q from %q", name, input.String())
		if earlier, taken := inputs[name]; taken {
			require.Equal(t, earlier, input.String())
		}
		inputs[name] = input.String()
	}
}
