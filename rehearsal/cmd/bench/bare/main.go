// Command bare is the least Pulumi program that applies ConfigMaps as a resource each, to show what
// the engine and the provider take by themselves.
package main

import (
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		text, _ := ctx.GetConfig("bare:objects")
		objects, err := strconv.Atoi(text)
		if err != nil {
			return err
		}
		for i := range objects {
			name := "bare-" + strconv.Itoa(i)
			err := ctx.RegisterResource("kubernetes:core/v1:ConfigMap", name, pulumi.Map{
				"apiVersion": pulumi.String("v1"),
				"kind":       pulumi.String("ConfigMap"),
				"metadata":   pulumi.StringMap{"name": pulumi.String(name), "namespace": pulumi.String("default")},
				"data":       pulumi.StringMap{"index": pulumi.String(strconv.Itoa(i))},
			}, new(pulumi.CustomResourceState))
			if err != nil {
				return err
			}
		}
		return nil
	})
}
