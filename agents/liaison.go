package agents

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// liaison keeps track of which coordinators answer, for a broker or a manager.
type liaison struct {
	// unanswered counts the probes that each has not answered.
	unanswered map[*protocols.Agent]int
	suspects   []*protocols.Agent
}

// mostUnanswered probes in a row are put down to chance.
const mostUnanswered = 3

// probe reports false, and probes no more until probeSuspects, if the coordinator seems to have failed.
func (a *agent) probe(coordinator *protocols.Agent, session protocols.Session) bool {
	l := &a.liaison
	if l.unanswered == nil {
		l.unanswered = map[*protocols.Agent]int{}
	}
	if l.unanswered[coordinator]++; l.unanswered[coordinator] > mostUnanswered {
		if !slices.Contains(l.suspects, coordinator) {
			l.suspects = append(l.suspects, coordinator)
		}
		return false
	}
	a.sendProbe(coordinator, session)
	return true
}

func (a *agent) sendProbe(coordinator *protocols.Agent, session protocols.Session) {
	probe := &protocols.Probe{Header: a.open(protocols.FIPAQuery, coordinator), Session: session}
	probe.ReplyBy = a.now.Add(a.Timing.upkeep())
	a.send(probe)
}

// probeSuspects finds out when they are back.
func (a *agent) probeSuspects() {
	for _, coordinator := range a.liaison.suspects {
		a.sendProbe(coordinator, protocols.Session{})
	}
}

func (l *liaison) heard(coordinator *protocols.Agent) {
	delete(l.unanswered, coordinator)
	l.suspects = slices.DeleteFunc(l.suspects, func(s *protocols.Agent) bool { return s == coordinator })
}

// standIn returns the preferred coordinator or, if that seems to have failed, the next that does not.
func (l *liaison) standIn(preferred *protocols.Agent, all []*protocols.Agent) *protocols.Agent {
	if !slices.Contains(l.suspects, preferred) {
		return preferred
	}
	first := slices.Index(all, preferred)
	for i := range all {
		if c := all[(first+1+i)%len(all)]; !slices.Contains(l.suspects, c) {
			return c
		}
	}
	return preferred
}

// session is a broker's side of a protocols.Session.
type session struct {
	protocols.Session
	coordinator *protocols.Agent
	// attempts lists the requests made in it, until they have been answered.
	attempts roll[market.Attempt]
}

// join puts a request to a coordinator into the session with it.
func (b *Broker) join(c *jobCase) protocols.Session {
	if b.Timing.Lease == 0 {
		return protocols.Session{}
	}
	i := slices.IndexFunc(b.sessions, func(s *session) bool { return s.coordinator == c.asked })
	if i < 0 {
		b.lastSession = max(b.lastSession, b.now) + 1
		i, b.sessions = len(b.sessions), append(b.sessions, &session{coordinator: c.asked, Session: protocols.Session{Began: b.lastSession}})
	}
	s := b.sessions[i]
	s.attempts.add(c.current())
	s.LeaseEnd = b.Timing.leaseFrom(b.now)
	return s.Session
}

func (b *Broker) answered(a market.Attempt) bool {
	c := b.current(a)
	return c == nil || c.manager != nil
}

func (b *Broker) keepSessions() {
	b.probeSuspects()
	b.sessions = slices.DeleteFunc(b.sessions, func(s *session) bool {
		if s.attempts.prune(b.answered); len(s.attempts.entries) == 0 {
			return true
		}
		extended := protocols.Session{Began: s.Began, LeaseEnd: b.Timing.leaseFrom(b.now)}
		if b.probe(s.coordinator, extended) {
			s.Session = extended
			return false
		}
		b.giveUp(s)
		return true
	})
}

func (b *Broker) hearAlive(msg *protocols.Alive) {
	b.liaison.heard(msg.Sender)
	b.sessions = slices.DeleteFunc(b.sessions, func(s *session) bool {
		void := s.coordinator == msg.Sender && s.Began == msg.Void
		if void {
			b.giveUp(s)
		}
		return void
	})
}

// giveUp lets a session's requests lapse. Any that the coordinator has awarded will be renewed first.
func (b *Broker) giveUp(s *session) {
	b.courier.with(s.coordinator).unconfirmed = nil
	for _, attempt := range s.attempts.entries {
		if !b.answered(attempt) {
			b.awaitLapse(b.current(attempt), s.LeaseEnd)
		}
	}
}

// client is a coordinator's side of a protocols.Session.
type client struct {
	protocols.Session
	void     bool
	attempts roll[attemptKey]
	due      deadline
}

// extend takes in a broker's session. It returns nil if that is void: lapsed, replaced, or begun
// before this coordinator's life, in which case a repeated request may have been awarded already.
func (c *Coordinator) extend(broker *protocols.Agent, s protocols.Session) *client {
	k := c.clients[broker]
	if k == nil || s.Began > k.Began {
		if k != nil {
			c.dismiss(k)
		}
		k = &client{Session: s, void: s.Began <= c.born}
		c.clients[broker] = k
	}
	if k.void || s.Began < k.Began {
		return nil
	}
	k.LeaseEnd = max(k.LeaseEnd, s.LeaseEnd)
	c.schedule(&k.due, k.LeaseEnd, k)
	return k
}

func (c *Coordinator) answerProbe(msg *protocols.Probe) {
	alive := &protocols.Alive{Header: msg.Reply()}
	if msg.Session.Began != 0 {
		if k := c.extend(msg.Sender, msg.Session); k == nil {
			alive.Void = msg.Session.Began
		} else {
			k.attempts.prune(func(key attemptKey) bool { return c.requests.get(key) == nil })
		}
	}
	c.send(alive)
}

func (c *Coordinator) dismiss(k *client) {
	c.unschedule(&k.due)
	for _, key := range k.attempts.entries {
		c.end(c.requests.get(key), market.Lost)
	}
	k.void, k.attempts = true, roll[attemptKey]{}
}
