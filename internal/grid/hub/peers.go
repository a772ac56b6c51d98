package hub

// Hubs that trade with each other. Each is a member of the other, and sends over its own connection.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type peer struct {
	member *member
	// record belongs to the goroutine that keeps in touch with it.
	record                        store.Peer
	pin                           string
	client                        *portal.Client
	conn                          atomic.Pointer[link.Conn]
	broker, coordinator, searcher *protocols.Agent
	decoder                       protocols.Decoder
	// agents has those of its agents that it has named, and accesses one for each of its users.
	agents, accesses sync.Map
	// trouble is why there is no trade with it at present, and traded when there last was. They are guarded by the hub's lock.
	trouble string
	traded  market.Time
}

// owns reports whether a task is one of the peer's.
func (p *peer) owns(task market.JobID) bool { return firstTaskOf(p.pin)>>32 == task>>32 }

// greeting is what a hub tells a peer at each beat.
type greeting struct {
	Version int `json:"version"`
	// Login is the peer's own at this hub, where this hub was the one to join.
	Login *portal.Login `json:"login,omitempty"`
	// Queued are the attempts of the peer's tasks that wait in Slurm here.
	Queued []market.Attempt `json:"queued,omitempty"`
}

// joinPeer redeems another hub's invitation.
func (h *Hub) joinPeer(c *call, wish portal.Peering) (portal.Peer, error) {
	invited, err := portal.ParseToken(wish.Token)
	switch {
	case err != nil || invited.Role != portal.Hub:
		return portal.Peer{}, refuse(http.StatusBadRequest, "this is not an invitation from `market-grid invite hub`")
	case h.addresses.loopback && !allLoopback(invited.Addresses):
		return portal.Peer{}, refuse(http.StatusConflict, "the other hub could not reach this one, which listens on loopback; start it with --listen")
	}
	h.changing.Lock()
	defer h.changing.Unlock()
	name, err := h.mayJoin(portal.Hub, cmp.Or(wish.Name, nameOfHub(invited.Pin)))
	if err := cmp.Or(err, h.mayTradeWith(invited.Pin, nil)); err != nil {
		return portal.Peer{}, err
	}
	patience, cancel := context.WithTimeout(c.Context(), 15*time.Second) // as submissions wait meanwhile
	defer cancel()
	there, err := portal.Join(patience, wish.Token)
	if err != nil {
		return portal.Peer{}, refuse(http.StatusBadGateway, "the other hub: %v", err)
	}
	here, err := h.issueLogin(portal.Hub, name, "")
	if err != nil {
		return portal.Peer{}, err
	}
	return portal.Peer{Name: name}, h.setPeer(h.loginOf(here.Secret), store.Peer{Login: there, Issued: &here})
}

func (h *Hub) mayTradeWith(pin string, as *member) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	first := firstTaskOf(pin)
	switch i := slices.IndexFunc(h.peers, func(p *peer) bool { return p.owns(first) && p.member != as }); {
	case pin == h.identity.pin:
		return refuse(http.StatusBadRequest, "a hub cannot join itself; run this in the other hub's folder")
	case i >= 0 && h.peers[i].pin == pin:
		return refuse(http.StatusConflict, "that hub is a peer already, as %s; to start afresh, revoke it first", h.peers[i].member.Name)
	case i >= 0 || first == firstTaskOf(h.identity.pin):
		return refuse(http.StatusConflict, "by a chance of 1 in 65,536, two of the hubs number their tasks alike; one must start in a new folder")
	}
	return nil
}

func (h *Hub) hearGreeting(c *call, g greeting) (work.Terms, error) {
	m := c.login.member
	if g.Version != work.Version {
		return work.Terms{}, refuse(http.StatusConflict, "the hubs are of releases that cannot work together")
	}
	h.mu.Lock()
	terms, known := h.termsFor(m), m.peer != nil
	m.noteQueued(g.Queued)
	h.mu.Unlock()
	if known || g.Login == nil || len(g.Login.Addresses) == 0 {
		return terms, nil
	}
	h.changing.Lock()
	defer h.changing.Unlock()
	if err := h.mayTradeWith(g.Login.Pin, m); err != nil {
		return terms, err
	}
	return terms, h.setPeer(c.login, store.Peer{Login: *g.Login})
}

func (h *Hub) setPeer(as *login, record store.Peer) error {
	if err := h.store.SetPeer(as.Name, record); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if as.member.peer == nil {
		h.addPeer(as.member, record)
		h.meet(as)
	}
	return nil
}

// addPeer and meet are called under the lock, or before the hub has started.
func (h *Hub) addPeer(m *member, record store.Peer) {
	p := &peer{member: m, record: record, pin: record.Login.Pin, client: portal.NewClient(record.Login), trouble: "it has not answered yet", traded: h.clock.Now()}
	id := "@" + nameOfHub(p.pin)
	p.broker, p.coordinator, p.searcher = h.agentAt(p, "broker"+id), h.agentAt(p, "coordinator"+id), h.agentAt(p, "searcher"+id)
	p.decoder = protocols.Decoder{Agent: func(name string) *protocols.Agent { return h.agentNamedBy(p, name) }, Output: work.DecodeOutput}
	m.peer, h.peers = p, append(h.peers, p)
}

func (h *Hub) meet(as *login) {
	p := as.member.peer
	h.active.Go(func() {
		h.keepInTouch(as.ctx, p)
		h.mu.Lock()
		defer h.mu.Unlock()
		p.member.peer, h.peers = nil, slices.DeleteFunc(h.peers, func(other *peer) bool { return other == p })
		h.introducePeers()
	})
}

func (h *Hub) meetPeers() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.logins {
		if l.member != nil && l.member.peer != nil {
			h.meet(l)
		}
	}
	return nil
}

func (h *Hub) keepInTouch(ctx context.Context, p *peer) {
	defer p.client.Close()
	defer p.hangUp()
	var terms work.Terms
	for tick := time.Tick(work.Beat(h.timing)); ; {
		trouble := ""
		if err := h.greet(ctx, p, &terms); errors.Is(err, portal.ErrUnauthorized) {
			trouble = "it has revoked this hub's login"
		} else if err != nil {
			trouble = strings.Join(strings.Fields(err.Error()), " ")
		}
		h.mu.Lock()
		if trouble != "" && p.trouble == "" && ctx.Err() == nil {
			h.Logger.Warn().Str("hub", p.member.Name).Str("cause", trouble).Msg("trade with a peer has stopped")
		} else if trouble == "" && p.trouble != "" {
			h.Logger.Info().Str("hub", p.member.Name).Msg("trading with a peer")
		}
		if p.trouble = trouble; trouble == "" {
			p.traded = h.clock.Now()
		}
		h.introducePeers()
		h.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (p *peer) hangUp() {
	if conn := p.conn.Swap(nil); conn != nil {
		conn.Close()
	}
}

// greet makes sure of the link to a peer, and takes in what the peer's users have paid this hub's workers.
func (h *Hub) greet(whileMember context.Context, p *peer, terms *work.Terms) error {
	margin := h.timing.Lease / 4
	ctx, cancel := context.WithTimeout(whileMember, max(margin, time.Second))
	defer cancel()
	var fresh work.Terms
	asked := h.clock.Now()
	switch err := p.client.Call(ctx, http.MethodPost, "/peer/greeting", greeting{work.Version, p.record.Issued, h.queuedGuests(p)}, &fresh); {
	case err != nil:
		return err
	case fresh.Timing != h.timing:
		return fmt.Errorf("its --lease is %v and this hub's %v, but they must be the same", fresh.Timing.Lease, h.timing.Lease)
	case fresh.Now < asked.Add(-margin) || fresh.Now > h.clock.Now().Add(margin):
		return fmt.Errorf("its clock is %v off this hub's; set both by NTP", fresh.Now.Sub(asked).Abs().Round(time.Second))
	case p.conn.Load() == nil || !fresh.SameAs(terms):
		p.hangUp()
		conn, err := fresh.Route(whileMember, p.record.Login).Open(p.record.Login.Name, link.Endpoint{})
		if err != nil {
			return err
		}
		*terms = fresh
		p.conn.Store(conn)
	case !p.conn.Load().Connected():
		return errors.New("messages do not reach it")
	}
	return h.collectCharges(ctx, p)
}

func (h *Hub) listPeers(*call) ([]portal.Peer, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	peers := []portal.Peer{}
	for _, p := range h.peers {
		peers = append(peers, portal.Peer{Name: p.member.Name, Trouble: p.trouble, Running: len(p.member.awarded), Balance: p.member.account().Balance})
	}
	slices.SortFunc(peers, func(a, b portal.Peer) int { return cmp.Compare(a.Name, b.Name) })
	return peers, nil
}
