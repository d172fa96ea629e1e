package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLabelsFollowGooglesRules(t *testing.T) {
	longest := strings.Repeat("é", 63)
	assert.Equal(t, longest, planFrom(t, "gkegpu:labels: {team: "+longest+"}").Network.Labels["team"])

	assertRefused(t, "gkegpu:labels: {team: "+longest+"a}", "gkegpu:labels.team", "value", "at most 63")
	assertRefused(t, "gkegpu:labels: {team: Research}", "gkegpu:labels.team", "value", "lower-case")
	assertRefused(t, "gkegpu:labels: {1st: research}", "gkegpu:labels.1st", "key", "a letter first")
}
