package machines_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/internal/machines"
)

var update = flag.Bool("update", false, "rewrite the table in docs/hardware.md")

// The reserved amounts are those that GKE's own autoscaler computes.
func TestAllocatableLeavesOutWhatGKEReserves(t *testing.T) {
	for name, reserved := range map[string]struct{ milliCPU, mib int }{
		"a3-highgpu-8g": {590, 45098}, "a3-ultragpu-8g": {630, 67216}, "a4-highgpu-8g": {630, 88024},
		"a4x-highgpu-4g": {420, 24864}, "a4x-maxgpu-4g-metal": {430, 26420},
	} {
		m, ok := machines.Lookup(name)
		require.True(t, ok, name)
		left := machines.Node{CPUs: m.CPUs, MemoryMiB: m.MemoryGiB << 10, MaxPods: 110}.Allocatable()
		assert.EqualValues(t, m.CPUs*1000-reserved.milliCPU, left.Cpu().MilliValue(), name)
		assert.EqualValues(t, m.MemoryGiB<<10-reserved.mib-100, left.Memory().Value()>>20, name)
	}
	small := machines.Node{CPUs: 4, MemoryMiB: 16 << 10, MaxPods: 256, BootDiskGiB: 100, HugePagesMiB: 1024}.Allocatable()
	assert.EqualValues(t, 4000-80-400, small.Cpu().MilliValue())
	assert.EqualValues(t, 16<<10-2623-100-1024, small.Memory().Value()>>20)
	assert.Equal(t, "49Gi", small.StorageEphemeral().String())
}

func TestOnlyMachinesThatAlwaysHaveSSDsHaveATwinWithout(t *testing.T) {
	twin, ok := machines.Lookup("a4x-highgpu-4g-nolssd")
	require.True(t, ok)
	assert.Equal(t, []int{0}, twin.LocalSSDs)
	assert.Equal(t, "nvidia-gb200", twin.GPU.Type)
	_, ok = machines.Lookup("g2-standard-4-nolssd")
	assert.False(t, ok)
}

func listed[T any](values []T) string {
	return strings.Join(strings.Fields(strings.Trim(fmt.Sprint(values), "[]")), ", ")
}

func markdownTable() string {
	var table strings.Builder
	table.WriteString("| Machine type | GPUs | vCPUs | Memory (GB) | Local SSDs | Boot disks | GPUDirect | Capacity | GKE from | MIG partitions |\n")
	table.WriteString("|---|---|---|---|---|---|---|---|---|---|\n")
	for _, m := range machines.All() {
		name, fabric, versions := "`"+m.Name+"`", "", listed(m.MinVersions)
		if m.Arch != machines.AMD64 {
			name += " (" + m.Arch + ")"
		}
		if m.Fabric.Transport != "" {
			fabric = fmt.Sprintf("%s, %d NICs", m.Fabric.Transport, m.Fabric.NICs)
		}
		if m.RackNodes > 0 {
			fabric += fmt.Sprintf("; NVLink across %d nodes", m.RackNodes)
		}
		if m.Fabric.MinVersions != nil {
			versions = strings.TrimPrefix(versions+"; with GPUDirect "+listed(m.Fabric.MinVersions), "; ")
		}
		var partitions []string
		for _, partition := range m.GPU.Partitions {
			partitions = append(partitions, partition.Name)
		}
		fmt.Fprintf(&table, "| %s | %d × %s, %d GB | %d | %d | %s | %s | %s | %s | %s | %s |\n", name, m.GPUs, m.GPU.Model, m.GPU.MemoryGiB,
			m.CPUs, m.MemoryGiB, listed(m.LocalSSDs), listed(m.BootDisks), fabric, listed(m.Capacities), versions, listed(partitions))
	}
	return table.String()
}

func TestTheManualHoldsTheTable(t *testing.T) {
	const page, begin, end = "../../docs/hardware.md", "<!-- generated from internal/machines -->\n", "<!-- end -->\n"
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(text), begin)
	table, after, found := strings.Cut(rest, end)
	require.True(t, found, "%s has lost its markers", page)
	if *update {
		table = markdownTable()
		require.NoError(t, os.WriteFile(page, []byte(before+begin+table+end+after), 0o600))
	}
	assert.Equal(t, markdownTable(), table, "run: go test ./internal/machines -update")
}
