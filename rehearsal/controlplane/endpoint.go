package controlplane

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/gkegpu/gkegpu/rehearsal/internal/loopback"
)

// endpoint forwards connections to the API server, and can stop doing so for a while.
type endpoint struct {
	address, target string
	life            context.Context

	mu sync.Mutex
	// shut closes the listener and its connections.
	shut   func()
	reopen *time.Timer
}

func openEndpoint(life context.Context, target string) (*endpoint, error) {
	address, err := loopback.FreeAddress()
	if err != nil {
		return nil, err
	}
	listener, err := loopback.ListenOn(address)
	if err != nil {
		return nil, err
	}
	e := &endpoint{address: address, target: target, life: life}
	e.forward(listener)
	return e, nil
}

func (e *endpoint) forward(listener net.Listener) {
	ctx, cancel := context.WithCancel(e.life)
	e.shut = func() { cancel(); _ = listener.Close() }
	context.AfterFunc(ctx, e.shut)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := loopback.Dial(ctx, e.target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go loopback.Join(ctx, client, server)
		}
	}()
}

func (e *endpoint) interrupt(duration time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.shut()
	if e.reopen == nil {
		e.reopen = time.AfterFunc(duration, e.resume)
	} else {
		e.reopen.Reset(duration)
	}
}

func (e *endpoint) resume() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return
	}
	listener, err := loopback.ListenOn(e.address)
	if err != nil { // Another rehearsal may be trying the port for a moment.
		e.reopen.Reset(time.Second)
		return
	}
	e.forward(listener)
}
