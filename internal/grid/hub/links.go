package hub

// The ways in which messages travel: over the hub's own NATS server, over a cluster, or within the process.

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

func (h *Hub) openLink() (err error) {
	var route link.Route
	if h.Cluster != nil {
		h.Cluster.Grid = nameOfHub(h.identity.pin)
		route = h.Cluster.Route(h.keyOf)
	} else if h.server, err = link.StartServer(h.nodeWith); err != nil {
		return err
	} else {
		route, h.undo = h.server.Route(), append(h.undo, h.server.Close)
	}
	if h.link, err = route.Open(link.Hub, link.Endpoint{Receive: h.receive}); err != nil {
		return fmt.Errorf("cannot use NATS: %w", err)
	}
	h.undo = append(h.undo, h.link.Close)
	return nil
}

func (h *Hub) memberNamed(name string) *member {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.member(name)
}

func (h *Hub) keyOf(node string) link.Key {
	if m := h.memberNamed(node); m != nil && m.Role != portal.User {
		if key := m.key.Load(); key != nil {
			return *key
		}
	}
	return nil
}

func (h *Hub) nodeWith(secret string) (name string, ok bool) {
	if l := h.loginOf(secret); l != nil && l.member != nil && l.member.Role != portal.User {
		return l.member.Name, true
	}
	return "", false
}

func (h *Hub) termsFor(m *member) work.Terms {
	terms := work.Terms{Now: h.clock.Now(), Timing: h.timing, Coordinator: h.coordinator.Agent.Name, Cluster: h.Cluster}
	if key := m.key.Load(); h.Cluster != nil && key != nil {
		terms.Key = *key
	}
	return terms
}

// linked reports false for a worker that is known to have no connection. The caller holds the lock.
func (h *Hub) linked(m *member) bool { return m.links > 0 || h.Cluster != nil || m.own.Load() != nil }

// carryMessages makes a call's connection the member's link, until it breaks or the login is revoked.
func (h *Hub) carryMessages(c *call) error {
	if h.server == nil {
		return refuse(http.StatusNotFound, "this hub's messages travel over a NATS cluster")
	}
	m := c.login.member
	h.mu.Lock()
	if m.links++; m.endLife == nil {
		m.alive, m.endLife = context.WithCancel(c.login.ctx)
	}
	alive := m.alive
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if m.links--; m.links == 0 && m.Role == portal.Worker {
			h.markAbsent(m)
		}
	}()
	conn, err := link.Upgrade(c.response)
	if err == nil {
		defer context.AfterFunc(alive, func() { conn.Close() })()
		h.server.Serve(conn)
	}
	return err
}

// send sends a message to the worker or peer that it is for.
func (h *Hub) send(m protocols.Message) {
	if p := h.peerWith(m.Head().Receiver); p != nil {
		h.sendAbroad(p, m)
		return
	}
	h.mu.Lock()
	worker := h.workerWith(m.Head().Receiver)
	h.mu.Unlock()
	var way link.Link = h.link
	if own := worker.own.Load(); own != nil {
		way = direct{link.Hub, own.Receive, nil}
	}
	h.post(way, worker.Name, m)
}

func (h *Hub) post(way link.Link, to string, m protocols.Message) {
	if err := link.Post(way, to, m, h.clock.Now()); err != nil {
		h.Logger.Error().Err(err).Msg("a message could not be sent")
	}
}

func (h *Hub) ask(ctx context.Context, worker string, query work.LogQuery) ([]byte, error) {
	if host, worker, abroad := strings.Cut(worker, at); abroad {
		return h.askAbroad(ctx, host, guestLog{worker, query})
	}
	question, _ := json.Marshal(query) // it has only numbers and text
	if m := h.memberNamed(worker); m != nil {
		if own := m.own.Load(); own != nil {
			return own.Answer(question), nil
		}
	}
	return h.link.Ask(ctx, worker, question)
}

// Within returns the link of the hub's own worker. Its messages pass the gate as any worker's do.
func (h *Hub) Within(worker string) func(link.Endpoint) link.Link {
	m := h.memberNamed(worker)
	return func(e link.Endpoint) link.Link {
		m.own.Store(&e)
		return direct{worker, h.receive, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			m.own.Store(nil)
			m.online = false
			h.markAbsent(m)
		}}
	}
}

// direct is a link to a node in the same process.
type direct struct {
	from    string
	receive func(from string, text []byte)
	close   func()
}

func (d direct) Send(_ string, text []byte, _ bool) { d.receive(d.from, text) }
func (d direct) Connected() bool                    { return true }
func (d direct) Close()                             { d.close() }
