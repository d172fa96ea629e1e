package components

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

// optionalString leaves an empty value to the provider.
func optionalString(value string) pulumi.StringPtrInput {
	if value == "" {
		return nil
	}
	return pulumi.String(value)
}

// optionalStrings leaves an empty list to the provider.
func optionalStrings(values []string) pulumi.StringArrayInput {
	if len(values) == 0 {
		return nil
	}
	return pulumi.ToStringArray(values)
}

// protect never says false, which would undo a Protect that the caller put on the component.
func protect(on bool) pulumi.ResourceOption {
	if on {
		return pulumi.Protect(true)
	}
	return pulumi.Composite()
}

func timeouts(t config.Timeouts) pulumi.ResourceOption {
	return pulumi.Timeouts(&pulumi.CustomTimeouts{Create: t.Create, Update: t.Update, Delete: t.Delete})
}
