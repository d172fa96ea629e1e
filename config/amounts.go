package config

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	mebi = 1 << 20
	gibi = 1 << 30
)

// amounts is a resource list in whole numbers, for arithmetic: millicores, bytes and devices.
type amounts map[corev1.ResourceName]int64

func amountsOf(list corev1.ResourceList) amounts {
	a := amounts{}
	for name, quantity := range list {
		if a[name] = quantity.Value(); name == corev1.ResourceCPU {
			a[name] = quantity.MilliValue()
		}
	}
	return a
}

func (a amounts) list() corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range a {
		switch name {
		case corev1.ResourceCPU:
			list[name] = *resource.NewMilliQuantity(amount, resource.DecimalSI)
		case corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
			list[name] = *resource.NewQuantity(amount, resource.BinarySI)
		default:
			list[name] = *resource.NewQuantity(amount, resource.DecimalSI)
		}
	}
	return list
}

// add adds so many times another list, or takes it away for a negative count.
func (a amounts) add(other amounts, times int) {
	for name, amount := range other {
		a[name] += amount * int64(times)
	}
}

// Bytes need a unit, since a bare 64 is nearly always meant as 64Gi.
var (
	cpuAmount  = regexp.MustCompile(`^\d{1,6}(\.\d{1,3})?m?$`)
	byteAmount = regexp.MustCompile(`^\d{1,6}(\.\d{1,3})?[MGT]i?$`)
)

// amountOr is a setting that holds a quantity of a resource. Unset or refused, it is the fallback.
func amountOr(at key, setting string, name corev1.ResourceName, fallback int64) int64 {
	form, example := byteAmount, "512Mi or 64Gi"
	if name == corev1.ResourceCPU {
		form, example = cpuAmount, "500m or 8"
	}
	if form.MatchString(setting) {
		if amount := amountsOf(corev1.ResourceList{name: resource.MustParse(setting)})[name]; amount > 0 {
			return amount
		}
	}
	if setting != "" {
		at.fail(setting, "this is not an amount of "+string(name)+" above zero", "write a quantity such as "+example)
	}
	return fallback
}
