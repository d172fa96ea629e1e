package gcp

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// capacity is a way of getting machines.
type capacity string

const (
	onDemand  capacity = "on-demand"
	spot      capacity = "Spot"
	reserved  capacity = "a reservation"
	flexStart capacity = "flex-start"
)

// rackSize is the number of nodes in an NVL72 sub-block.
const rackSize = 18

// family is what the machine types of one series share. It is kept apart from the program's own
// table on purpose, so that a wrong row there is caught here.
type family struct {
	accelerator string
	arm, nvl72  bool
	// diskTypes and capacities are unrestricted when empty. The first disk type is the default.
	diskTypes  []string
	capacities []capacity
	floors     []version
	// plainNICs and rdmaNICs are the interfaces beyond the first, on machines built for GPUDirect.
	plainNICs, rdmaNICs int
	compactLimit        int
}

type machine struct {
	family
	gpus, cpus int
	memoryGB   float64
	// fixedSSDs always come with the machine. Otherwise, one of optionalSSDs may be attached.
	fixedSSDs    int
	optionalSSDs []int
}

func (m machine) ssdGB() int {
	if m.nvl72 {
		return 3000
	}
	return 375
}

// extraNICs is the most further gVNIC interfaces. An ordinary machine has one for each vCPU, from 2 to 10.
func (m machine) extraNICs() int { return cmp.Or(m.plainNICs, min(max(m.cpus, 2), 10)-1) }

func (m machine) metal() bool { return m.accelerator == "nvidia-gb300" }

var gpuMachines = catalogue()

func catalogue() map[string]machine {
	hyperdisk := []string{"hyperdisk-balanced"}
	a2Disks, a3Disks := []string{"pd-standard", "pd-balanced", "pd-ssd"}, []string{"pd-balanced", "pd-ssd", "hyperdisk-balanced"}
	scarce := []capacity{reserved, spot, flexStart}
	a100 := family{accelerator: "nvidia-tesla-a100", diskTypes: a2Disks, compactLimit: 150}
	a100Large := family{accelerator: "nvidia-a100-80gb", diskTypes: a2Disks, compactLimit: 150}
	l4 := family{accelerator: "nvidia-l4", diskTypes: []string{"pd-balanced", "pd-ssd"}, compactLimit: 150}
	rtx := family{accelerator: "nvidia-rtx-pro-6000", diskTypes: hyperdisk, floors: []version{{1, 34, 0, 1662000}}}
	rtxSlice := family{accelerator: rtx.accelerator, diskTypes: hyperdisk, floors: []version{{1, 34, 5, 1153000}, {1, 35, 3, 1389000}}}
	h100Slice := family{accelerator: "nvidia-h100-80gb", diskTypes: a3Disks, capacities: []capacity{spot, flexStart}, compactLimit: 96}
	h100 := family{accelerator: "nvidia-h100-80gb", diskTypes: a3Disks, plainNICs: 4, compactLimit: 96}
	h100Mega := family{accelerator: "nvidia-h100-mega-80gb", diskTypes: a3Disks, plainNICs: 8, compactLimit: 96}
	h200 := family{
		accelerator: "nvidia-h200-141gb", diskTypes: hyperdisk, capacities: scarce,
		floors: []version{{1, 31, 4, 1183000}}, plainNICs: 1, rdmaNICs: 8, compactLimit: 96,
	}
	b200 := family{
		accelerator: "nvidia-b200", diskTypes: hyperdisk, capacities: scarce,
		floors: []version{{1, 32, 1, 1729000}}, plainNICs: 1, rdmaNICs: 8,
	}
	gb200 := family{
		accelerator: "nvidia-gb200", arm: true, nvl72: true, diskTypes: hyperdisk, capacities: []capacity{reserved},
		floors: []version{{1, 32, 8, 1108000}, {1, 33, 4, 1036000}}, plainNICs: 1, rdmaNICs: 4,
	}
	gb300 := family{
		accelerator: "nvidia-gb300", arm: true, nvl72: true, diskTypes: hyperdisk, capacities: []capacity{reserved},
		floors: []version{{1, 34, 3, 1318000}, {1, 35, 0, 2745000}}, plainNICs: 1, rdmaNICs: 8,
	}
	// Family, GPUs, vCPUs, memory, fixed SSDs, optional SSDs.
	return map[string]machine{
		"a2-highgpu-1g":       {a100, 1, 12, 85, 0, []int{1, 2, 4, 8}},
		"a2-highgpu-2g":       {a100, 2, 24, 170, 0, []int{2, 4, 8}},
		"a2-highgpu-4g":       {a100, 4, 48, 340, 0, []int{4, 8}},
		"a2-highgpu-8g":       {a100, 8, 96, 680, 0, []int{8}},
		"a2-megagpu-16g":      {a100, 16, 96, 1360, 0, []int{8}},
		"a2-ultragpu-1g":      {a100Large, 1, 12, 170, 1, nil},
		"a2-ultragpu-2g":      {a100Large, 2, 24, 340, 2, nil},
		"a2-ultragpu-4g":      {a100Large, 4, 48, 680, 4, nil},
		"a2-ultragpu-8g":      {a100Large, 8, 96, 1360, 8, nil},
		"a3-highgpu-1g":       {h100Slice, 1, 26, 234, 2, nil},
		"a3-highgpu-2g":       {h100Slice, 2, 52, 468, 4, nil},
		"a3-highgpu-4g":       {h100Slice, 4, 104, 936, 8, nil},
		"a3-highgpu-8g":       {h100, 8, 208, 1872, 16, nil},
		"a3-megagpu-8g":       {h100Mega, 8, 208, 1872, 16, nil},
		"a3-ultragpu-8g":      {h200, 8, 224, 2952, 32, nil},
		"a4-highgpu-8g":       {b200, 8, 224, 3968, 32, nil},
		"a4x-highgpu-4g":      {gb200, 4, 140, 884, 4, nil},
		"a4x-maxgpu-4g-metal": {gb300, 4, 144, 960, 4, nil},
		"g2-standard-4":       {l4, 1, 4, 16, 0, []int{1}},
		"g2-standard-8":       {l4, 1, 8, 32, 0, []int{1}},
		"g2-standard-12":      {l4, 1, 12, 48, 0, []int{1}},
		"g2-standard-16":      {l4, 1, 16, 64, 0, []int{1}},
		"g2-standard-24":      {l4, 2, 24, 96, 0, []int{2}},
		"g2-standard-32":      {l4, 1, 32, 128, 0, []int{1}},
		"g2-standard-48":      {l4, 4, 48, 192, 0, []int{4}},
		"g2-standard-96":      {l4, 8, 96, 384, 0, []int{8}},
		"g4-standard-6":       {rtxSlice, 1, 6, 22, 0, nil},
		"g4-standard-12":      {rtxSlice, 1, 12, 45, 0, []int{1}},
		"g4-standard-24":      {rtxSlice, 1, 24, 90, 0, []int{2}},
		"g4-standard-48":      {rtx, 1, 48, 180, 0, []int{4}},
		"g4-standard-96":      {rtx, 2, 96, 360, 0, []int{8}},
		"g4-standard-192":     {rtx, 4, 192, 720, 0, []int{16}},
		"g4-standard-384":     {rtx, 8, 384, 1440, 0, []int{32}},
	}
}

var generalPattern = regexp.MustCompile(`^([a-z0-9]+)-(standard|highmem|highcpu|custom)-(\d+)(?:-(\d+|lssd))?$`)

// machineOf describes a machine type. General-purpose ones are read from their name. A type that is
// newer than the catalogue is taken on trust when its GPUs are stated, with a modest size for each.
func machineOf(name string, statedGPUs int) (machine, error) {
	base, noSSD := strings.CutSuffix(name, "-nolssd")
	if found, ok := gpuMachines[base]; ok {
		if noSSD {
			found.fixedSSDs = 0
		}
		return found, nil
	}
	var general machine
	sharedCoreGB := map[string]float64{"e2-micro": 1, "e2-small": 2, "e2-medium": 4}
	switch match := generalPattern.FindStringSubmatch(name); {
	case sharedCoreGB[name] > 0:
		general.cpus, general.memoryGB = 1, sharedCoreGB[name]
	case match != nil:
		general.cpus, _ = strconv.Atoi(match[3])
		general.memoryGB = float64(general.cpus) * map[string]float64{"standard": 4, "highmem": 8, "highcpu": 1}[match[2]]
		if customMB, err := strconv.Atoi(match[4]); err == nil {
			general.memoryGB = float64(customMB) / 1024
		}
		general.arm = slices.Contains([]string{"t2a", "c4a", "n4a"}, match[1])
	case statedGPUs > 0:
		general.cpus, general.memoryGB = 12*statedGPUs, float64(85*statedGPUs)
	default:
		return machine{}, badRequest("Machine type '%s' does not exist", name)
	}
	return general, nil
}
