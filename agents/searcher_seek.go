package agents

// Searching beyond the searcher's own directory.

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network/overlay"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Discovery is how a searcher finds what other coordinators have.
type Discovery struct {
	Method DiscoveryMethod
	// Overlay keeps up the neighbours, of which it aims at Degree. A Directory needs none.
	Overlay overlay.Protocol
	Degree  int
	// Hops is how far a flood goes, and Wait how long its hits are collected.
	Hops int
	Wait time.Duration
}

// DiscoveryMethod is a way to look for a resource.
type DiscoveryMethod uint8

const (
	// Directory asks every other searcher, so it misses no group.
	Directory DiscoveryMethod = iota
	// Neighbours looks in a cache of what the searcher's neighbours have, and sends nothing.
	Neighbours
	// Flooding passes a query from neighbour to neighbour, until it meets a hit or its limit.
	Flooding
)

// Reach is a searcher's place in a grid of several coordinators.
type Reach struct {
	Discovery
	Coordinator *protocols.Agent
	// Peers are all the searchers, itself among them. It joins the overlay through the Contacts.
	Peers, Contacts []*protocols.Agent
}

// Leave tells a searcher to leave its overlay in good order.
type Leave struct{}

// quest is a search that waits for other searchers.
type quest struct {
	id      protocols.ConversationID
	sought  *protocols.Sought
	unheard int
	due     deadline
}

type sighting struct {
	id      protocols.ConversationID
	expires market.Time
}

type tickDue struct{}

// node is the searcher as its overlay's member sees it.
type node struct{ *Searcher }

func (n node) Self() overlay.Peer { return n.Searcher.Self }
func (n node) Random() *rand.Rand { return n.stream() }
func (n node) Now() market.Time   { return n.now }

func (n node) Send(to overlay.Peer, note overlay.Note) {
	n.notesSent++
	n.send(&protocols.OverlayNote{Header: n.resume(protocols.OverlayUpkeep, n.upkeepTalk, to), Note: note})
}

// Neighbours returns the searcher's present neighbours, and the notes that it has sent to keep them.
// Only a host that shares its goroutine may call it.
func (s *Searcher) Neighbours() (neighbours []*protocols.Agent, notesSent int) {
	if s.member == nil {
		return nil, s.notesSent
	}
	return s.member.Neighbours(), s.notesSent
}

func (s *Searcher) join() {
	if s.reach.Method == Directory {
		return
	}
	s.upkeepTalk = s.open(protocols.OverlayUpkeep, nil).Conversation
	s.member = s.reach.Overlay.New(node{s}, s.reach.Degree)
	s.member.Join(s.reach.Contacts)
	s.schedule(&s.tick, s.now.Add(time.Duration(1+s.stream().Int64N(int64(s.reach.Overlay.Period)))), tickDue{})
	s.cacheProfiles(false)
}

func (s *Searcher) leave() {
	if s.member != nil {
		s.member.Leave()
		s.member = nil
		s.unschedule(&s.tick)
	}
}

func (s *Searcher) hearNote(msg *protocols.OverlayNote) {
	if s.member != nil {
		s.member.Hear(msg.Sender, msg.Note)
		s.cacheProfiles(false)
	}
}

func (s *Searcher) wake(alarm Alarm) {
	for owner := range s.due(alarm) {
		switch o := owner.(type) {
		case tickDue:
			s.member.Tick()
			s.cacheProfiles(true)
			s.schedule(&s.tick, s.now.Add(s.reach.Overlay.Period), o)
		case *profiled:
			for _, asker := range o.askers {
				s.sendProfile(asker)
			}
		case *quest:
			s.endQuest(o)
		}
	}
}

func (s *Searcher) seek(msg *protocols.Seek) {
	q := &quest{sought: &protocols.Sought{Header: msg.Reply(), Attempt: msg.Attempt, Final: s.reach.Method != Directory}}
	query := protocols.Query{Header: s.open(protocols.FIPAQuery, nil), Origin: s.Self, Claim: msg.Claim, Lasts: s.Timing.Timeout}
	var asked []*protocols.Agent
	switch s.reach.Method {
	case Neighbours:
		for _, p := range s.profiles {
			i := slices.IndexFunc(p.hits, func(h protocols.Hit) bool { return h.Lot.Serves(&msg.Claim) })
			if i < 0 {
				i = slices.IndexFunc(p.hits, func(h protocols.Hit) bool { return h.Lot.WorthServing(msg.Claim.Job) })
			}
			if i >= 0 {
				q.sought.Hits = append(q.sought.Hits, p.hits[i])
			}
		}
		s.send(q.sought)
		return
	case Flooding:
		asked, _ = s.Neighbours()
		query.Hops, query.Lasts, q.unheard = s.reach.Hops, s.reach.Wait, -1
	case Directory:
		asked = s.pollees(s.reach.Peers, EveryPeer)
		if q.unheard = len(asked); s.Timing.Lease == 0 {
			query.Lasts = market.Forever // every answer will come
		}
	}
	q.id, query.ReplyBy = query.Conversation, s.now.Add(query.Lasts)
	s.quests[q.id] = q
	s.schedule(&q.due, query.ReplyBy, q)
	s.pass(query, asked, nil)
}

func (s *Searcher) pass(query protocols.Query, to []*protocols.Agent, except *protocols.Agent) {
	for _, receiver := range to {
		if receiver != except && receiver != query.Origin {
			query.Sender, query.Receiver = s.Self, receiver
			s.send(new(query))
		}
	}
}

func (s *Searcher) hearQuery(query *protocols.Query) {
	if query.Hops > 0 && !s.firstSighting(query) {
		return
	}
	answer := &protocols.QueryAnswer{Header: s.resume(query.Protocol, query.Conversation, query.Origin)}
	x := s.index(query.Claim.Job.Type)
	x.sort()
	best := 0
	for _, l := range x.listings {
		if merit := l.merit(&query.Claim, s.now); merit > best {
			best, answer.Hit = merit, &protocols.Hit{Coordinator: s.reach.Coordinator, Listing: l.Listing}
		}
	}
	switch {
	case answer.Hit != nil || query.Hops == 0:
		s.send(answer)
	case query.Hops > 1:
		onward := *query
		onward.Hops--
		neighbours, _ := s.Neighbours()
		s.pass(onward, neighbours, query.Sender)
	}
}

// merit is 3 if the listing has room for the claim, 2 if it would take it when idle, 1 if it would at its cost, and else 0.
func (l *listing) merit(claim *market.Claim, now market.Time) int {
	switch {
	case l.Closed || l.Silent:
		return 0
	case l.Lot.Admits(claim, now):
		return 3
	case l.Lot.Serves(claim):
		return 2
	case l.Lot.WorthServing(claim.Job):
		return 1
	}
	return 0
}

func (s *Searcher) firstSighting(query *protocols.Query) bool {
	for len(s.sightings) > 0 && s.sightings[0].expires < s.now {
		delete(s.sighted, s.sightings[0].id)
		s.sightings = s.sightings[1:]
	}
	if s.sighted[query.Conversation] {
		return false
	}
	s.sighted[query.Conversation] = true
	s.sightings = append(s.sightings, sighting{query.Conversation, s.now.Add(query.Lasts).Add(s.Timing.Timeout)})
	return true
}

func (s *Searcher) hearAnswer(msg *protocols.QueryAnswer) {
	q := s.quests[msg.Conversation]
	if q == nil {
		return
	}
	if msg.Hit != nil {
		if slices.ContainsFunc(q.sought.Hits, func(h protocols.Hit) bool { return h.Seller == msg.Hit.Seller }) {
			return
		}
		q.sought.Hits = append(q.sought.Hits, *msg.Hit)
	}
	if q.unheard--; q.unheard == 0 {
		s.endQuest(q)
	}
}

func (s *Searcher) endQuest(q *quest) {
	s.unschedule(&q.due)
	delete(s.quests, q.id)
	s.send(q.sought)
}
