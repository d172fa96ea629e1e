package session

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/gkegpu/gkegpu/config"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// What the shipped placeholders become. The network is one that is reserved for documentation.
const (
	Project           = "rehearsal-project"
	authorizedNetwork = "203.0.113.7/32"
)

// stackFile is the part of a stack file that a throwaway stack has. The settings stay a YAML tree,
// so that the program gets every value exactly as the user wrote it.
type stackFile struct {
	EncryptionSalt string    `yaml:"encryptionsalt"`
	Config         yaml.Node `yaml:"config,omitempty"`
}

// ConfigFile is the throwaway stack's own stack file.
func (s *Session) ConfigFile() string { return s.path("Pulumi." + StackName + ".yaml") }

func (s *Session) createStack(ctx context.Context) error {
	// pulumi writes a new stack's file beside Pulumi.yaml, so it must not do that in the project.
	if err := os.Symlink(filepath.Join(s.ProjectDir, "Pulumi.yaml"), s.path("Pulumi.yaml")); err != nil {
		return err
	}
	create := s.Command(ctx, "pulumi", "stack", "init", StackName)
	create.Dir = s.Dir
	if _, err := tools.Output(create); err != nil {
		return err
	}
	s.crypter = sync.OnceValues(s.newCrypter)
	text, err := os.ReadFile(s.StackFile)
	if err != nil {
		return err
	}
	if err := s.Load(string(text)); err != nil {
		return err
	}
	_, err = s.Pulumi(ctx, "stack", "select", StackName)
	return err
}

// Load replaces all of the stack's settings with those of a stack file's text. Placeholders get
// local values, secrets get dummy ones, and our charts come from this machine.
func (s *Session) Load(text string) error {
	var given stackFile
	if err := yaml.Unmarshal([]byte(text), &given); err != nil {
		return err
	}
	return s.edit(func(settings *yaml.Node) error {
		*settings = given.Config
		if err := s.localize(settings, ""); err != nil {
			return err
		}
		charts := maps.Clone(s.StandInCharts)
		maps.Copy(charts, s.Tools.Charts)
		for _, name := range slices.Sorted(maps.Keys(charts)) {
			path := fmt.Sprintf("gkegpu:chartSources[%q]", name)
			if err := setPath(settings, path, charts[name]); err != nil {
				return err
			}
		}
		return nil
	})
}

// localize replaces the placeholders and secrets at and below a node, which is the value of key.
func (s *Session) localize(node *yaml.Node, key string) error {
	if node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Content[0].Value == "secure" {
		dummy, err := s.secrets.valueOf(key)
		if err != nil {
			return err
		}
		ciphertext, err := s.encrypt(dummy)
		node.Content[1].SetString(ciphertext)
		return err
	}
	node.Value = withoutPlaceholder(node.Value)
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		if err := s.localize(child, key); err != nil {
			return err
		}
	}
	return nil
}

func withoutPlaceholder(value string) string {
	return strings.NewReplacer(config.PlaceholderProject, Project, config.PlaceholderNetwork, authorizedNetwork).Replace(value)
}

// Set changes one setting, such as gkegpu:gpuPools[0].nodes. The value is anything that marshals to
// JSON, the types of package config included. The index after a list's last appends to it.
func (s *Session) Set(path string, value any) error {
	return s.edit(func(settings *yaml.Node) error { return setPath(settings, path, value) })
}

// Unset removes one setting, or one item of a list.
func (s *Session) Unset(path string) error {
	return s.edit(func(settings *yaml.Node) error { return unsetPath(settings, path) })
}

// SetSecret changes one setting to an encrypted value.
func (s *Session) SetSecret(path, value string) error {
	ciphertext, err := s.encrypt(value)
	if err != nil {
		return err
	}
	return s.Set(path, map[string]string{"secure": ciphertext})
}

// Unprotect turns off deletion protection, for the cluster and wherever else it is set.
func (s *Session) Unprotect() error {
	const key = "deletionProtection"
	return s.edit(func(settings *yaml.Node) error {
		for _, section := range []string{"gkegpu:cluster", "gkegpu:gpuPools"} {
			removeEverywhere(entryOf(settings, section), key)
		}
		return setPath(settings, "gkegpu:cluster."+key, false)
	})
}

func (s *Session) readConfigFile() (stackFile, error) {
	var file stackFile
	text, err := os.ReadFile(s.ConfigFile())
	if err != nil {
		return file, err
	}
	err = yaml.Unmarshal(text, &file)
	return file, err
}

func (s *Session) edit(change func(settings *yaml.Node) error) error {
	file, err := s.readConfigFile()
	if err != nil {
		return err
	}
	if err := change(&file.Config); err != nil {
		return err
	}
	quoteMultiline(&file.Config)
	text, err := yaml.Marshal(&file)
	if err != nil {
		return err
	}
	return writeFile(s.ConfigFile(), string(text), 0o600)
}
