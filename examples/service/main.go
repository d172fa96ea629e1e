// Command service is an HTTP service that gives each team a GPU cluster of its own. It drives the
// whole gkegpu program through Pulumi's Automation API, from typed settings.
//
//	PUT    /clusters/{team}   creates the team's cluster, or changes it to match the request
//	DELETE /clusters/{team}   destroys it
//
// Both answer with a line of JSON for each finished step, and a last line with the outputs or the
// error. Hanging up cancels the update. The service has no authentication of its own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err) // The Pulumi SDK silences the log package.
		os.Exit(1)
	}
}

func run() (err error) {
	s := &service{platform: platform{chartSources: map[string]string{}}}
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	programDir := flag.String("program", "", "a gkegpu checkout or unpacked archive")
	flag.StringVar(&s.platform.project, "project", "", "the Google Cloud project")
	flag.StringVar(&s.platform.region, "region", "us-central1", "the region of every cluster")
	flag.StringVar(&s.platform.network, "authorized-network", "", "the range from which this service reaches the clusters")
	flag.Func("chart", "name=source of a mirrored chart; may be repeated", func(value string) error {
		name, source, _ := strings.Cut(value, "=")
		s.platform.chartSources[name] = source
		return nil
	})
	flag.Parse()
	if *programDir == "" || s.platform.project == "" || s.platform.network == "" {
		return errors.New("-program, -project and -authorized-network are required")
	}
	if s.workspace, err = newWorkspace(context.Background(), *programDir); err != nil {
		return err
	}
	return serve(*address, s)
}

// serve answers requests until a signal arrives, and then cancels them and waits for them.
func serve(address string, s *service) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())

	mux := http.NewServeMux()
	mux.HandleFunc("PUT /clusters/{team}", s.exclusively(s.put))
	mux.HandleFunc("DELETE /clusters/{team}", s.exclusively(s.delete))
	server := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background())
	}
}
