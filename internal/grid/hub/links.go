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
	} else if h.nats, err = link.StartServer(h.nodeWith); err != nil {
		return err
	} else {
		route, h.undo = h.nats.Route(), append(h.undo, h.nats.Close)
	}
	if h.link, err = route.Open(link.Hub, link.Endpoint{Receive: h.receive}); err != nil {
		return fmt.Errorf("cannot use NATS: %w", err)
	}
	h.undo = append(h.undo, h.link.Close)
	return nil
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
	if h.nats == nil {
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
		h.nats.Serve(conn)
	}
	return err
}

// relay sends a message to a worker. One that commits the hub waits until what it rests on is stored.
func (h *Hub) relay(m protocols.Message) {
	switch msg := m.(type) {
	case interface{ Terms() *protocols.Award }:
		if p := h.peerWith(msg.Terms().Broker); p != nil {
			h.relayGuestAward(p, m, msg.Terms())
			return
		}
		h.store.Then(true, func() {
			h.mu.Lock()
			t := h.awardedTo(h.workerWith(m.Head().Receiver), workerName(m.Head().Receiver), msg.Terms().Contract.Attempt())
			stands := t != nil && t.sent
			h.mu.Unlock()
			if stands {
				h.send(m)
			}
		})
	case *protocols.Confirm:
		if msg.Sender == &h.broker.Agent {
			h.store.Then(false, func() { h.send(m) })
		} else {
			h.send(m)
		}
	default:
		h.send(m)
	}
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

// sendAbroad sends a message to a peer's agent.
func (h *Hub) sendAbroad(p *peer, m protocols.Message) {
	switch msg := m.(type) {
	case *protocols.Request:
		h.mu.Lock()
		if t := h.tasks[msg.Job.ID]; t != nil && t.asking == msg.Number {
			t.abroad = p.member
		}
		h.mu.Unlock()
	case *protocols.LoadReport:
		for i := range msg.Loads {
			p.show(&msg.Loads[i].Widest)
		}
	case *protocols.Profile:
		for i := range msg.Hits {
			p.show(&msg.Hits[i].Lot)
		}
	}
	if conn := p.conn.Load(); conn != nil {
		h.post(conn, link.Hub, m)
	}
}

func (h *Hub) post(way link.Link, to string, m protocols.Message) {
	if err := link.Post(way, to, m, h.clock.Now()); err != nil {
		h.Logger.Error().Err(err).Msg("a message could not be sent")
	}
}

func (h *Hub) ask(ctx context.Context, worker string, query work.LogQuery) ([]byte, error) {
	if host, worker, abroad := strings.Cut(worker, hubSeparator); abroad {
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
