package hub

// The gate between the hub's agents and its workers. The agents trust each other, so a message from
// a worker passes only if it is that worker's to send, and then with the hub's own record in place of
// whatever it could gain by misstating.

import (
	"errors"
	"math"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

var (
	errForged     = errors.New("it names another sender")
	errOutOfPlace = errors.New("it is not one that its sender may send")
	errUnsound    = errors.New("its figures make no sense")
)

func (h *Hub) receive(from string, text []byte) {
	h.mu.Lock()
	sender, started, p := h.member(from), h.started, (*peer)(nil)
	if sender != nil {
		p = sender.peer
	}
	h.mu.Unlock()
	if !started || sender == nil || sender.agent == nil && p == nil || sender.key.Load() == nil || !sender.messages.Allow() {
		return
	}
	decoder := &h.decoder
	if p != nil {
		decoder = &p.decoder
	}
	m, err := decoder.Decode(text)
	switch {
	case err != nil:
	case p != nil:
		err = h.admitFromPeer(p, m)
	case m.Head().Sender != sender.agent:
		err = errForged
	default:
		err = h.admitFromManager(sender, m)
	}
	if err != nil {
		h.complaints.Do(func() { h.Logger.Warn().Str("from", from).Err(err).Msg("a message was refused") })
	}
}

// admitFromManager takes a manager's message from its worker or, for a task that runs there, from a peer.
func (h *Hub) admitFromManager(worker *member, m protocols.Message) error {
	head := m.Head()
	if head.Receiver != &h.broker.Agent && strings.HasPrefix(head.Receiver.Name, "broker@") {
		h.passHome(m)
		return nil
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

// checkOutput makes a result that names a part which the hub does not have into the report of a loss.
func (h *Hub) checkOutput(worker *member, result *protocols.Result) {
	output, ok := result.Output.(*work.Output)
	if !ok || len(output.Parts) == 0 {
		return
	}
	h.mu.Lock()
	t := h.awardedTo(worker, workerName(result.Sender), result.Contract.Attempt())
	h.mu.Unlock()
	for name, part := range output.Parts {
		if t == nil || !h.files.HasPart(store.Result{Job: t.job.ID, Attempt: result.Contract.Attempt()}, name, part) {
			result.Outcome, result.Output = market.Lost, &work.Output{Problem: "the worker's result was incomplete"}
		}
	}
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
		if t = h.awardedTo(worker, workerName(msg.Sender), msg.Contract.Attempt()); t != nil {
			h.screenResult(t, msg)
		}
	case *protocols.Declined:
		t, msg.Outcome = h.awardedTo(worker, workerName(msg.Sender), msg.Attempt), market.Lost
	default:
		return false, errOutOfPlace
	}
	if t == nil {
		h.confirmUnread(m)
	}
	return t != nil, nil
}

// confirmUnread keeps a message to the broker that is late or a repeat from being sent for ever.
func (h *Hub) confirmUnread(m protocols.Message) {
	if serial := m.Head().ReplyWith; serial != nil {
		h.relay(&protocols.Confirm{Header: m.Head().Reply(), Number: serial.Number})
	}
}

func (h *Hub) screenRenewal(worker *member, msg *protocols.Renew) {
	var own, over []market.Attempt
	for _, attempt := range msg.Attempts {
		if h.awardedTo(worker, workerName(msg.Sender), attempt) != nil {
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
		output.Files = min(max(output.Files, 0), work.MostFiles)
		return
	}
	if output != nil && output.Fault && t.at.Role == portal.Worker {
		t.letDownBy = append(t.letDownBy, t.Node)
	}
	if msg.Outcome, msg.Output = market.Lost, nil; output != nil {
		t.deal().Lost, t.sent = output.Problem, t.sent && !output.Withdrawn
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
	r.Name, r.Type, r.Speed, s.Lot.Backlog = worker.Name, "", 0, 0
	s.Closed = s.Closed || !h.linked(worker) // it was sent before the link broke
	return s.Resource == 0 && s.Sequence > 0 && r.Cores > 0 && r.Cores <= work.MostCores && r.Memory >= 0 && r.GPUs >= 0 &&
		r.Capacity().Holds(s.Lot.Free) && s.Lot.Free.Cores >= -work.MostCores && validPrice(s.Lot.Ask) && validPrice(r.Cost)
}
