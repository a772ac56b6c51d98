package hub

// A task that runs at a peer stays its own hub's: that hub stores the deal before the worker hears of it,
// serves its inputs, takes its results and charges its user. The host only passes things on, and so has
// nothing of it to lose in a crash.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// workerHeader names the worker for which a hub makes a call.
const workerHeader = "Gridmarket-Worker"

// clearAward sends a worker the award of a guest once the guest's hub has agreed to it.
func (h *Hub) clearAward(p *peer, m protocols.Message, award *protocols.Award) {
	head, attempt := m.Head(), award.Contract.Attempt()
	ctx, cancel := context.WithTimeout(h.ctx, h.timing.Lease/4)
	defer cancel()
	err := p.client.Call(ctx, http.MethodPut, fmt.Sprintf("/peer/deals/%d", attempt.Job), dealOf(workerName(head.Receiver), award), nil)
	if err == nil {
		h.send(m)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	time.AfterFunc(h.timing.Lease, func() { // by when the coordinator has stopped repeating it
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.guestAwards, m)
	})
	if h.guestAwards[m] = err == nil; err == nil {
		return
	}
	h.tell(h.coordinator, &protocols.Cancel{Header: protocols.Header{Sender: p.broker, Receiver: head.Sender}, Attempt: attempt})
	h.tell(h.coordinator, &protocols.NotStarted{Header: head.Reply(), Attempt: attempt})
}

// relayGuestAward makes one call at a time for an award, however often the coordinator repeats it, and none
// once it has been sent: a call that failed then would give back a job that may be running.
func (h *Hub) relayGuestAward(p *peer, m protocols.Message, award *protocols.Award) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if sent, known := h.guestAwards[m]; sent {
		h.store.Then(false, func() { h.send(m) })
	} else if !known && h.ctx.Err() == nil {
		h.guestAwards[m] = false
		h.active.Go(func() { h.clearAward(p, m, award) })
	}
}

// abandoned reports whether a peer has been out of reach for so long that it has given up its tasks here,
// if it is up at all. They must not hold this hub's cores any longer.
func (h *Hub) abandoned(p *peer) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return p.member.peer != p || p.trouble != "" && h.clock.Now().Sub(p.traded) > h.timing.Lease*3/2
}

func (h *Hub) queuedGuests(p *peer) (attempts []market.Attempt) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.members {
		for attempt := range m.queued {
			if p.owns(attempt.Job) && len(attempts) < work.MostQueued {
				attempts = append(attempts, attempt)
			}
		}
	}
	return attempts
}

// passHome sends on what a worker says of a guest. That hub's own gate knows which worker has which of its tasks.
func (h *Hub) passHome(m protocols.Message) {
	p := h.peerWith(m.Head().Receiver)
	if renew, ok := m.(*protocols.Renew); ok && (p == nil || h.abandoned(p)) {
		h.send(&protocols.Renewed{Header: renew.Reply(), Over: renew.Attempts})
	} else if p == nil {
		h.confirmUnread(m)
	} else {
		h.sendAbroad(p, m)
	}
}

// acceptDeal stores the deal that a peer is about to make for a task that was passed to it.
func (h *Hub) acceptDeal(c *call, deal portal.Deal) (none, error) {
	stored := make(chan struct{})
	h.mu.Lock()
	t, host := h.tasks[c.task()], c.login.member
	if t == nil || t.abroad != host || t.asking != deal.Attempt || t.Cancelled || !validName.MatchString(deal.Node) || deal.Price < 0 || deal.Price > float64(t.Job.Bid) {
		h.mu.Unlock()
		return none{}, errNotAwarded
	}
	deal.Node, deal.At, deal.Lost, deal.Mechanism = host.Name+hubSeparator+deal.Node, dateOf(h.clock.Now()), "", fmt.Sprintf("%.20s", deal.Mechanism)
	h.undoDeal(t, false) // the peer's last worker for this attempt did not start it
	h.makeDeal(t, host, deal, market.Never)
	h.store.Then(true, func() { close(stored) })
	h.mu.Unlock()
	select {
	case <-stored:
	case <-c.Context().Done():
		return none{}, context.Canceled
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.at != host || !t.sent {
		return none{}, errNotAwarded
	}
	return none{}, nil
}

// hostingFor serves a worker's call about a guest by making it of the guest's own hub.
func (h *Hub) hostingFor(serveOwn func(*call) error) func(*call) error {
	return func(c *call) error {
		id := c.task()
		h.mu.Lock()
		var home *peer
		if i := slices.IndexFunc(h.peers, func(p *peer) bool { return p.owns(id) }); i >= 0 && c.login.Role == portal.Worker {
			home = h.peers[i]
		}
		h.mu.Unlock()
		if home == nil {
			return serveOwn(c)
		}
		request, err := http.NewRequestWithContext(c.Context(), c.Method, strings.TrimPrefix(c.URL.EscapedPath(), wire.Prefix), c.Body)
		if err != nil {
			return err
		}
		request.ContentLength = c.ContentLength
		request.Header.Set(workerHeader, c.login.Name)
		request.Header.Set(wire.ChecksumHeader, c.Header.Get(wire.ChecksumHeader))
		response, err := home.client.Do(request)
		switch {
		case errors.Is(err, portal.ErrUnauthorized) || err != nil && h.abandoned(home):
			return errNotAwarded
		case errors.As(err, new(*portal.Error)):
			return err
		case err != nil:
			return refuse(http.StatusServiceUnavailable, "the task's own hub is out of reach")
		}
		defer response.Body.Close()
		c.response.Header().Set(wire.ChecksumHeader, response.Header.Get(wire.ChecksumHeader))
		setType(c.response, "application/octet-stream")
		if _, err := io.Copy(c.response, response.Body); err != nil {
			panic(http.ErrAbortHandler) // half an answer must not look whole
		}
		return nil
	}
}

// guestLog is a peer's question about the output of one of its tasks.
type guestLog struct {
	Worker string        `json:"worker"`
	Query  work.LogQuery `json:"query"`
}

func (h *Hub) askAbroad(ctx context.Context, host string, q guestLog) (chunk []byte, err error) {
	h.mu.Lock()
	p := h.member(host).peer
	h.mu.Unlock()
	if p == nil {
		return nil, portal.ErrUnreachable
	}
	err = p.client.Call(ctx, http.MethodPost, "/peer/logs", q, &chunk)
	return chunk, err
}

func (h *Hub) sendGuestLog(c *call, q guestLog) ([]byte, error) {
	h.mu.Lock()
	p := c.login.member.peer
	h.mu.Unlock()
	if p == nil || !p.owns(q.Query.Attempt.Job) || !validName.MatchString(q.Worker) {
		return nil, errNotAwarded
	}
	chunk, err := h.ask(c.Context(), q.Worker, q.Query)
	if err != nil {
		return nil, refuse(http.StatusServiceUnavailable, "the worker does not answer")
	}
	return chunk, nil
}
