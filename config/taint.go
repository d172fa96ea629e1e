package config

// Taint keeps pods that do not tolerate it off a pool's nodes.
type Taint struct {
	// Key is the taint's key.
	Key string `json:"key,omitzero" required:"true"`
	// Value is the taint's value.
	Value string `json:"value,omitzero"`
	// Effect is NoSchedule when unset.
	Effect string `json:"effect,omitzero" enum:"NoSchedule,PreferNoSchedule,NoExecute"`
}
