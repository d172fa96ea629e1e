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
const defaultCloudTimeout = 2 * time.Hour

func (t Timeouts) plan(at key) Timeouts {
	checked := func(name, value string) string {
		return durationOr(at.field(name), value, defaultCloudTimeout).String()
	}
	return Timeouts{Create: checked("create", t.Create), Update: checked("update", t.Update), Delete: checked("delete", t.Delete)}
}
