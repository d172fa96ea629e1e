package main

import (
	"context"
	"embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/gkegpu/gkegpu/rehearsal/session"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

//go:embed tofu/*.tf
var tofuModules embed.FS

// tofu is an initialized OpenTofu module, with a state of its own.
type tofu struct {
	program, dir string
	session      *session.Session
}

// newTofu prepares one of the embedded modules to run in a session's environment.
func (b *bench) newTofu(ctx context.Context, s *session.Session, module string, variables map[string]any) (*tofu, error) {
	program, err := tools.Tofu(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	providers, err := tools.Conda(ctx, os.Stderr,
		"terraform-provider-helm=3.1.2", "terraform-provider-kubernetes=3.1.0", "terraform-provider-google=7.33.0")
	if err != nil {
		return nil, err
	}
	source, err := tofuModules.ReadFile("tofu/" + module + ".tf")
	if err != nil {
		return nil, err
	}
	values, err := json.Marshal(variables)
	if err != nil {
		return nil, err
	}
	t := &tofu{program: program, session: s}
	if t.dir, err = os.MkdirTemp(b.dir, module); err != nil {
		return nil, err
	}
	for name, content := range map[string][]byte{"main.tf": source, "terraform.tfvars.json": values} {
		if err := os.WriteFile(filepath.Join(t.dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	_, err = tools.Output(t.command(ctx, "init", "-plugin-dir", filepath.Join(providers, "plugins")))
	return t, err
}

func (t *tofu) command(ctx context.Context, verb string, args ...string) *exec.Cmd {
	cmd := t.session.Command(ctx, t.program, append([]string{"-chdir=" + t.dir, verb, "-no-color"}, args...)...)
	cmd.Env = append(cmd.Env, "KUBE_CONFIG_PATH="+t.session.Kubeconfig(), "TF_CLI_CONFIG_FILE="+os.DevNull)
	return cmd
}

func (t *tofu) apply(ctx context.Context, flags ...string) (usage, error) {
	return measure(t.command(ctx, "apply", append(flags, "-auto-approve")...))
}

// writeChart writes a Helm chart of plain objects. It returns the chart's folder, and the file that
// holds the objects.
func (b *bench) writeChart(name string, objects []map[string]any) (chart, file string, err error) {
	var documents []byte
	for _, object := range objects {
		document, err := yaml.Marshal(object)
		if err != nil {
			return "", "", err
		}
		documents = append(append(documents, "---\n"...), document...)
	}
	if _, err := b.write(name+"/Chart.yaml", []byte("{apiVersion: v2, name: objects, version: 1.0.0}")); err != nil {
		return "", "", err
	}
	file, err = b.write(name+"/templates/objects.yaml", documents)
	return filepath.Join(b.dir, name), file, err
}
