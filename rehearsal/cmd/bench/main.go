// Command bench measures gkegpu side by side with the alternatives, and prints a Markdown table.
// It runs in the root of the checkout, after `make build`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench holds the sizes of one run.
type bench struct {
	objects int
	runs    int
	sleep   time.Duration
	latency time.Duration
	dir     string
}

// row is one group of measurements that share their set-up.
type row struct {
	name    string
	measure func(context.Context) error
}

func (b *bench) rows() []row {
	return []row{
		{"first-job", b.firstJob},
		{"apply", b.applyObjects},
		{"apply-unbundled", b.applyUnbundled},
		{"preview", b.previewObjects},
		{"check", b.check},
		{"cold-build", b.coldBuild},
		{"rebuild", b.rebuild},
		{"latency", b.upWithLatency},
		{"scale", b.scale},
		{"commands", b.commands},
		{"automation", b.automation},
	}
}

func main() {
	b := &bench{}
	flag.IntVar(&b.objects, "objects", 100, "the usual number of user objects; the large size is ten times as many")
	flag.IntVar(&b.runs, "runs", 3, "on how many new clusters to time the rows first-job and apply")
	flag.DurationVar(&b.sleep, "sleep", time.Minute, "Cluster Toolkit's pause after Kueue")
	flag.DurationVar(&b.latency, "latency", 10*time.Minute, "how long the modelled cloud takes to create a cluster")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (b *bench) run(chosen []string) (err error) {
	if b.runs < 1 {
		return errors.New("-runs must be 1 or more")
	}
	var names []string
	for _, r := range b.rows() {
		names = append(names, r.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q: choose among %s", name, strings.Join(names, ", "))
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "gkegpu-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()

	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	printLine("Measure", "gkegpu", "Beside", "Its figure", "Ratio", "Goal")
	printLine("---", "--:", "---", "--:", "--:", "---")
	var errs []error
	for _, r := range b.rows() {
		if ctx.Err() == nil && (len(chosen) == 0 || slices.Contains(chosen, r.name)) {
			if err := r.measure(ctx); err != nil {
				fmt.Fprintln(os.Stderr, err)
				errs = append(errs, fmt.Errorf("the row %s failed", r.name))
			}
		}
	}
	return errors.Join(errs...)
}
