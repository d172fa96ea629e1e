package manifests

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"
)

// plainQuantity leaves out exponents, since a large one takes very long to parse.
var plainQuantity = regexp.MustCompile(`^\d{1,18}(\.\d{1,9})?([mkMGTPE]|[KMGTPE]i)?$`)

// RespellQuantities writes Kueue's quotas and pods' resources as Kubernetes prints them: 2000G as 2T, and
// 8 as "8". A mutating webhook does the same on create, which would show as a change in the next preview.
func (o *Object) RespellQuantities() {
	if o.GroupKind().Group == KueueGroup {
		walk("", o.Object, func(_ string, t tree) bool {
			respell(t, "nominalQuota", "borrowingLimit", "lendingLimit")
			return true
		})
	}
	for _, template := range o.RawPodTemplates() {
		walk("", template, func(key string, t tree) bool {
			if key == "requests" || key == "limits" {
				respell(t, sortedKeys(t)...)
			}
			respell(t, "sizeLimit")
			return true
		})
	}
}

func respell(t tree, names ...string) {
	for _, name := range names {
		if text := fmt.Sprint(t[name]); plainQuantity.MatchString(text) {
			t[name] = new(resource.MustParse(text)).String()
		}
	}
}
