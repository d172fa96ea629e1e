// Package oracle judges what the program registers by the word of others: cloud resources by
// Google's Terraform provider, and Kubernetes objects by their upstream definitions.
package oracle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/gkegpu/gkegpu/rehearsal/standin/engine"
	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

const providerSource = "registry.terraform.io/hashicorp/google"

// Verdict is an oracle's judgement of some resources.
type Verdict struct {
	// Judged counts the resources that the oracle looked at.
	Judged   int
	Problems []string
	// Lacking lists the types and fields that the oracle does not have, and so could not judge.
	Lacking []string
}

func (v *Verdict) lacks(what string) {
	if at, known := slices.BinarySearch(v.Lacking, what); !known {
		v.Lacking = slices.Insert(v.Lacking, at, what)
	}
}

// Google is one release of Google's Terraform provider. It only ever validates, which calls nobody.
type Google struct {
	// plugin is the major version of the Pulumi plugin whose resources it judges.
	plugin    string
	tofu, dir string
	schemas   map[string]nestedBlock
}

// NewGoogle prepares, in dir, the release of the provider that is closest to a major version of the gcp plugin.
func NewGoogle(ctx context.Context, progress io.Writer, dir, plugin, release string) (*Google, error) {
	tofu, err := tools.Tofu(ctx, progress)
	if err != nil {
		return nil, err
	}
	prefix, err := tools.Conda(ctx, progress, "terraform-provider-google="+release)
	if err != nil {
		return nil, err
	}
	g := &Google{plugin: plugin, tofu: tofu, dir: dir}
	if err := errors.Join(
		g.write("tofurc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(prefix, "plugins"))),
		g.write("provider.tf", fmt.Sprintf("terraform {\n  required_providers {\n    google = { source = %q }\n  }\n}\n", providerSource)),
	); err != nil {
		return nil, err
	}
	if _, err := tools.Output(g.command(ctx, "init", "-backend=false")); err != nil {
		return nil, err
	}
	text, err := tools.Output(g.command(ctx, "providers", "schema", "-json"))
	if err != nil {
		return nil, err
	}
	var listing struct {
		Providers map[string]struct {
			Resources map[string]nestedBlock `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	err = json.Unmarshal([]byte(text), &listing)
	g.schemas = listing.Providers[providerSource].Resources
	return g, err
}

func (g *Google) write(name, content string) error {
	return os.WriteFile(filepath.Join(g.dir, name), []byte(content), 0o600)
}

func (g *Google) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.tofu, args...)
	cmd.Dir = g.dir
	// Nothing else is inherited, so the provider is handed no credentials.
	cmd.Env = []string{"HOME=" + g.dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(g.dir, "tofurc")}
	return cmd
}

// Judge validates those of the resources that belong to its plugin.
func (g *Google) Judge(ctx context.Context, resources []engine.Resource) (Verdict, error) {
	var verdict Verdict
	// Each resource has a file of its own, because that is how a diagnostic says whom it is about.
	urnByFile := map[string]resource.URN{}
	defer func() {
		for file := range urnByFile {
			_ = os.Remove(filepath.Join(g.dir, file))
		}
	}()
	for _, registered := range resources {
		token := registered.URN.Type()
		if token.Package() != "gcp" || !strings.HasPrefix(registered.Version, g.plugin+".") {
			continue
		}
		name := terraformType(token.String(), slices.Collect(maps.Keys(g.schemas)))
		if name == "" {
			verdict.lacks(token.String())
			continue
		}
		verdict.Judged++
		label := fmt.Sprint("r", verdict.Judged)
		body := g.schemas[name].Block.convert(registered.Inputs, name, &verdict)
		text, err := json.Marshal(map[string]any{"resource": map[string]any{name: map[string]any{label: body}}})
		urnByFile[label+".tf.json"] = registered.URN
		if err = errors.Join(err, g.write(label+".tf.json", string(text))); err != nil {
			return verdict, err
		}
	}
	if verdict.Judged == 0 {
		return verdict, nil
	}
	// The exit status only repeats what the report says.
	output, runErr := g.command(ctx, "validate", "-json").Output()
	var report struct {
		Diagnostics []struct {
			Severity, Summary, Detail string
			Range                     struct{ Filename string }
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return verdict, errors.Join(runErr, err)
	}
	for _, found := range report.Diagnostics {
		if found.Severity == "error" {
			verdict.Problems = append(verdict.Problems, fmt.Sprintf("%s: %s: %s", urnByFile[found.Range.Filename], found.Summary, found.Detail))
		}
	}
	return verdict, nil
}
