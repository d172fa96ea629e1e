package config

// Secret is a value that Pulumi stores encrypted. It prints as [secret]. A stack file is never
// decrypted, so rules may ask only whether a Secret is set.
type Secret string

// String keeps the value out of messages.
func (Secret) String() string { return "[secret]" }

// GoString keeps the value out of dumps.
func (s Secret) GoString() string { return s.String() }

// Secrets are top-level keys, because a secret nested in another key reaches the program unmarked.
type Secrets struct {
	// HuggingFaceToken downloads gated and private models.
	HuggingFaceToken Secret `json:"gkegpu:huggingFaceToken,omitzero"`
}
