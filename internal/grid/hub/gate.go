package hub

// The gate between the hub's agents and its workers. The agents trust each other, so a message from
// a worker passes only if it is that worker's to send, and then with the hub's own record in place of
// whatever it could gain by misstating.

import (
	"errors"
	"math"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// workerWith is called under the lock.
func (h *Hub) workerWith(manager *protocols.Agent) *member {
	return h.member(strings.TrimPrefix(manager.Name, work.ManagerOf("")))
}

func (h *Hub) agentNamed(name string) *protocols.Agent {
	switch name {
	case h.broker.Agent.Name:
		return &h.broker.Agent
	case h.coordinator.Agent.Name:
		return &h.coordinator.Agent
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.workerWith(&protocols.Agent{Name: name}); m != nil && m.agent != nil && m.agent.Name == name {
		return m.agent
	}
	return nil
}

// relay sends a message to a worker. One that commits the hub waits until what it rests on is stored.
func (h *Hub) relay(m protocols.Message) {
	switch msg := m.(type) {
	case interface{ Terms() *protocols.Award }:
		h.store.Then(true, func() {
			h.mu.Lock()
			t := h.awardedTo(h.workerWith(m.Head().Receiver), msg.Terms().Contract.Attempt())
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

func (h *Hub) send(m protocols.Message) {
	if err := h.link.Send(strings.TrimPrefix(m.Head().Receiver.Name, work.ManagerOf("")), m, h.clock.Now()); err != nil {
		h.Logger.Error().Err(err).Msg("a message could not be sent")
	}
}

// awardedTo returns the task if that attempt at it is the worker's to run. The caller holds the lock.
func (h *Hub) awardedTo(worker *member, attempt market.Attempt) *task {
	if t := worker.awarded[attempt.Job]; t != nil && t.Attempt == attempt.Number {
		return t
	}
	return nil
}

var (
	errForged     = errors.New("it names another sender")
	errOutOfPlace = errors.New("no worker sends that to this agent")
	errUnsound    = errors.New("its figures make no sense")
)

func (h *Hub) receive(from string, text []byte) {
	h.mu.Lock()
	worker := h.member(from)
	h.mu.Unlock()
	if worker == nil || worker.agent == nil || !worker.messages.Allow() {
		return
	}
	m, err := h.decoder.Decode(text)
	if err == nil {
		err = h.admitMessage(worker, m)
	}
	if err != nil {
		h.complaints.Do(func() { h.Logger.Warn().Str("worker", from).Err(err).Msg("a message was refused") })
	}
}

func (h *Hub) admitMessage(worker *member, m protocols.Message) error {
	head := m.Head()
	if head.Sender != worker.agent {
		return errForged
	}
	if result, ok := m.(*protocols.Result); ok {
		h.checkOutput(worker, result) // which reads the disk
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var to *live.Host
	var pass bool
	var err error
	switch head.Receiver {
	case &h.broker.Agent:
		to = h.broker
		pass, err = h.screenForBroker(worker, m)
	case &h.coordinator.Agent:
		to = h.coordinator
		pass, err = h.screenForCoordinator(worker, m)
	default:
		err = errOutOfPlace
	}
	if pass {
		h.tell(to, m)
	}
	return err
}

func (h *Hub) screenForBroker(worker *member, m protocols.Message) (pass bool, err error) {
	var t *task
	switch msg := m.(type) {
	case *protocols.Confirm, *protocols.NotUnderstood:
		return true, nil
	case *protocols.Renew:
		h.screenRenewal(worker, msg)
		return true, nil
	case *protocols.Result:
		if t = h.awardedTo(worker, msg.Contract.Attempt()); t != nil {
			h.screenResult(t, msg)
		}
	case *protocols.Declined:
		t, msg.Outcome = h.awardedTo(worker, msg.Attempt), market.Lost
	default:
		return false, errOutOfPlace
	}
	if serial := m.Head().ReplyWith; t == nil && serial != nil { // it is late or a repeat, and must not be sent for ever
		h.relay(&protocols.Confirm{Header: m.Head().Reply(), Number: serial.Number})
	}
	return t != nil, nil
}

func (h *Hub) screenRenewal(worker *member, msg *protocols.Renew) {
	var own, over []market.Attempt
	for _, attempt := range msg.Attempts {
		if h.awardedTo(worker, attempt) != nil {
			own = append(own, attempt)
		} else {
			over = append(over, attempt)
		}
	}
	if msg.Attempts = own; len(over) > 0 {
		h.store.Then(false, func() { h.send(&protocols.Renewed{Header: msg.Reply(), Over: over}) })
	}
}

// screenResult holds a worker to the agreed price, and to the time that has passed since the award.
func (h *Hub) screenResult(t *task, msg *protocols.Result) {
	now, awarded := h.clock.Now(), market.Time(t.deal().At.UnixNano())
	msg.Contract = &market.Contract{Job: &t.Job, Number: t.Attempt, Resource: &market.Resource{}, Price: market.Rate(t.deal().Price)}
	took := max(min(msg.Finish.Sub(msg.Start), now.Sub(awarded)), 0)
	msg.Start = min(max(msg.Start, awarded), now.Add(-took))
	msg.Finish, msg.Suspended = msg.Start.Add(took), min(max(msg.Suspended, 0), took)
	output, _ := msg.Output.(*work.Output)
	ran := msg.Outcome == market.Completed || msg.Outcome == market.Killed || msg.Outcome == market.Cancelled && t.Cancelled
	if ran && output != nil {
		return
	}
	if msg.Outcome, msg.Output = market.Lost, nil; output != nil {
		t.deal().Lost = output.Problem
	}
}

func (h *Hub) screenForCoordinator(worker *member, m protocols.Message) (pass bool, err error) {
	sound, timely := true, true
	switch msg := m.(type) {
	case *protocols.Confirm, *protocols.NotUnderstood:
	case *protocols.Advert:
		msg.Learning, sound = false, h.screenState(worker, &msg.State)
	case *protocols.Started:
		sound = h.screenState(worker, &msg.Advert)
	case *protocols.NotStarted:
		msg.Full, sound = false, h.screenState(worker, &msg.Advert)
	case *protocols.Propose:
		sound, timely = validPrice(msg.Offer.Ask), h.timely(msg.Ticket)
	case *protocols.Refuse:
		timely = h.timely(msg.Ticket)
		for i := range msg.Adverts {
			sound = sound && h.screenState(worker, &msg.Adverts[i])
		}
	case *protocols.StartQuote:
		timely = h.timely(msg.Ticket)
	case *protocols.Reserved:
		sound, timely = h.screenState(worker, &msg.State), h.timely(msg.Ticket)
	default:
		return false, errOutOfPlace
	}
	if !sound {
		return false, errUnsound
	}
	return timely, nil
}

// timely keeps an answer from a machine that slept from teaching the coordinator that answers take hours.
func (h *Hub) timely(t protocols.Ticket) bool {
	now := h.clock.Now()
	return t.Asked <= now && t.Asked >= now.Add(-h.timing.Timeout)
}

func validPrice(r market.Rate) bool { return r >= 0 && !math.IsInf(float64(r), 0) }

func (h *Hub) screenState(worker *member, s *protocols.State) bool {
	r := s.Lot.Resource
	r.Type, r.Speed, s.Lot.Backlog = "", 0, 0
	s.Closed = s.Closed || worker.links == 0 // it was sent before the link broke
	return s.Resource == 0 && s.Sequence > 0 && r.Cores > 0 && r.Cores <= work.MostCores && r.Memory >= 0 && r.GPUs >= 0 &&
		r.Capacity().Holds(s.Lot.Free) && s.Lot.Free.Cores >= -work.MostCores && validPrice(s.Lot.Ask) && validPrice(r.Cost)
}
