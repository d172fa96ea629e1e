// Package loopback opens the rehearsal's listeners and connections, all on 127.0.0.1.
package loopback

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"time"
)

// Listen listens on a free port.
func Listen() (net.Listener, error) { return ListenOn("127.0.0.1:0") }

// ListenOn listens on address, which must be a loopback address with a port.
func ListenOn(address string) (net.Listener, error) {
	if err := check(address); err != nil {
		return nil, err
	}
	return net.Listen("tcp", address)
}

// FreeAddress returns an address on which nothing listens yet. Its port is below those that the
// kernel hands out by itself, so no other listener or connection gets it in the meantime.
func FreeAddress() (address string, err error) {
	const lowest, highest, attempts = 10000, 32000, 20
	for range attempts {
		var listener net.Listener
		if listener, err = ListenOn(fmt.Sprint("127.0.0.1:", lowest+rand.N(highest-lowest))); err == nil {
			return listener.Addr().String(), listener.Close()
		}
	}
	return "", err
}

// Dial connects to address, which must be a loopback address with a port.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	if err := check(address); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func check(address string) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return fmt.Errorf("%q is not a loopback address with a port", address)
	}
	return nil
}

// Serve answers HTTP requests until ctx ends, and then closes every connection.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Join copies between two connections until either of them or ctx ends, and closes both.
func Join(ctx context.Context, a, b net.Conn) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	go func() { _, _ = io.Copy(a, b); done() }()
	go func() { _, _ = io.Copy(b, a); done() }()
	<-ctx.Done()
	_ = a.Close()
	_ = b.Close()
}
