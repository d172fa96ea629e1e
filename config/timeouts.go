package config

import "time"

// Timeouts bound how long Pulumi waits for Google Cloud.
type Timeouts struct {
	// Create is a duration such as 90m or 3h. Unset, it is 2h.
	Create string `json:"create,omitzero"`
	// Update is 2h when unset.
	Update string `json:"update,omitzero"`
	// Delete is 2h when unset.
	Delete string `json:"delete,omitzero"`
}

// The provider's own 30 minutes are too few for a large pool.
const defaultCloudTimeout = "2h"

func (t Timeouts) plan(at key) Timeouts {
	checked := func(name, value string) string {
		if value == "" {
			return defaultCloudTimeout
		}
		if d, err := time.ParseDuration(value); err != nil || d < time.Minute {
			at.field(name).fail(value, "this is not a duration of a minute or more", "write a number and a unit, such as 90m or 3h")
		}
		return value
	}
	return Timeouts{Create: checked("create", t.Create), Update: checked("update", t.Update), Delete: checked("delete", t.Delete)}
}
