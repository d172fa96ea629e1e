package proof

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mitchellh/go-wordwrap"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Outcome is the result of one proof.
type Outcome struct {
	Claim    string
	Evidence string
	Err      error
	Took     time.Duration
}

// Report is the result of a rehearsal.
type Report struct {
	Outcomes []Outcome

	stack    *Stack
	cutShort bool
}

// Err is nil only if every claim held.
func (r *Report) Err() error {
	var errs []error
	for _, outcome := range r.Outcomes {
		if outcome.Err != nil {
			errs = append(errs, fmt.Errorf("not proved: %s: %w", outcome.Claim, outcome.Err))
		}
	}
	return errors.Join(errs...)
}

// String says what was created, what held, and which parts were not the real ones.
func (r *Report) String() string {
	var text strings.Builder
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"Created", r.inventory()},
		{"Proofs", r.proofLines()},
		{"Real", r.realParts()},
		{"Stand-ins", r.standIns()},
	} {
		if len(section.lines) > 0 {
			text.WriteString(section.title + "\n" + indent(strings.Join(section.lines, "\n"), 2) + "\n\n")
		}
	}
	verdict := "passed"
	if r.Err() != nil {
		verdict = "FAILED"
	}
	fmt.Fprintf(&text, "The rehearsal of %s %s. Nothing ran on Google Cloud.\n", r.stack.StackFile, verdict)
	return text.String()
}

func (r *Report) inventory() []string {
	cloud, random, objects, releases := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	for _, step := range r.stack.firstUp.Changes() {
		urn := resource.URN(step.URN)
		switch kind := urn.Type().Name().String(); {
		case !step.Done:
		case urn.Type().Package() == "gcp":
			cloud[kind]++
		case urn.Type().Package() == "random":
			random[kind]++
		case kind == "Release":
			releases[fmt.Sprint(step.State().Inputs["name"])]++
		case urn.Type().Package() == "kubernetes":
			objects[kind]++
		}
	}
	return slices.Concat(
		tally("cloud resource", cloud), tally("random value", random), tally("Helm release", releases), tally("Kubernetes object", objects))
}

func tally(noun string, counts map[string]int) []string {
	total, items := 0, slices.Sorted(maps.Keys(counts))
	for i, name := range items {
		total += counts[name]
		if counts[name] > 1 {
			items[i] = fmt.Sprintf("%s (%d)", name, counts[name])
		}
	}
	if total == 0 {
		return nil
	}
	return []string{wrap(count(total, noun) + ": " + strings.Join(items, ", "))}
}

func (r *Report) proofLines() []string {
	var lines []string
	for _, outcome := range r.Outcomes {
		mark, detail := "ok", outcome.Evidence
		if outcome.Err != nil {
			mark, detail = "FAIL", outcome.Err.Error()
		}
		lines = append(lines, fmt.Sprintf("%-4s  %s (%.1f s)", mark, outcome.Claim, outcome.Took.Seconds()))
		if detail != "" {
			lines = append(lines, indent(detail, 8))
		}
	}
	if r.cutShort {
		lines = append(lines, "The remaining proofs were not tried.")
	}
	return lines
}

func (r *Report) realParts() []string {
	lines := []string{
		"the pulumi CLI and engine, our program, and the Kubernetes provider with Helm",
		"etcd, kube-apiserver, kube-scheduler and kube-controller-manager",
	}
	var controllers []string
	for _, name := range r.chartsAmong(r.stack.Tools.Charts) {
		if built, err := buildinfo.ReadFile(r.stack.Tools.Controllers[name]); err == nil {
			name += " " + built.Main.Version
		}
		controllers = append(controllers, name)
	}
	if len(controllers) > 0 {
		lines = append(lines, wrap("the charts, controllers and webhooks of "+strings.Join(controllers, ", ")+", whatever versions the stack names"))
	}
	if len(r.stack.Plan.Inference.Objects) > 0 {
		lines = append(lines, "the endpoint picker's protocol, served by upstream's lightweight picker (round robin)")
	}
	return lines
}

func (r *Report) standIns() []string {
	lines := []string{
		"Google Cloud: the gcp and random plugins, and gke-gcloud-auth-plugin",
		"the kubelets, so no image was pulled and no GPU was used",
		"GKE's own controllers and autoscaler, and the CRDs that have no Go module",
	}
	if len(r.stack.Plan.Inference.Objects) > 0 {
		lines = append(lines, "vLLM, the load balancer, the body-based router, network policy and the metrics adapter")
	}
	if slices.Contains(r.stack.chartNames(), "kueue") {
		lines = append(lines, "Kueue's visibility server")
	}
	if names := r.chartsAmong(r.stack.StandInCharts); len(names) > 0 {
		lines = append(lines, wrap("the charts and controllers of "+strings.Join(names, ", ")))
	}
	if r.stack.Tools.LanguageHost != "" {
		lines = append(lines, "Pulumi's Go language host")
	}
	return lines
}

// chartsAmong lists the stack's charts that are among the given ones.
func (r *Report) chartsAmong(charts map[string]string) []string {
	return slices.DeleteFunc(r.stack.chartNames(), func(name string) bool { return charts[name] == "" })
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func wrap(line string) string {
	return strings.ReplaceAll(wordwrap.WrapString(line, 96), "\n", "\n  ")
}

func indent(text string, spaces int) string {
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}
