package agents

// A coordinator among others: it buys from their managers what its own cannot offer, and hands
// waiting jobs to those that are less loaded.

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

func (c *Coordinator) hasPeers() bool { return len(c.Peers) > 1 }

// Peers replaces those of a coordinator's [Charter]. It also has the coordinator ask them for relief
// again, if it had given that up.
type Peers []*protocols.Agent

func (c *Coordinator) meet(peers Peers) {
	alone := !c.hasPeers()
	if c.Peers = peers; alone && c.hasPeers() {
		for _, e := range c.parked.Entries() {
			c.enter(e.Owner)
		}
	}
	c.seekRelief()
}

// seek looks elsewhere for a request that this coordinator's own sites cannot serve. Trade goes on meanwhile.
func (c *Coordinator) seek(r *request, pricedOut bool) {
	c.release(r)
	c.become(r, seeking)
	r.abroad.pricedOut = pricedOut
	c.send(&protocols.Seek{Header: c.open(protocols.FIPAQuery, c.Searcher), Attempt: r.attempt, Claim: r.Claim})
}

// abroad is the state of a request's dealings with sites that may turn it away.
type abroad struct {
	hits    []protocols.Hit
	refused []*protocols.Agent
	// rounds counts the times that every site found has turned it away.
	rounds int
	// misses counts the searches that found it nothing.
	misses           int
	pricedOut, tried bool
}

func (c *Coordinator) useHits(msg *protocols.Sought) {
	r := c.requests.get(keyOf(msg.Attempt))
	if r == nil || r.state != seeking {
		return
	}
	affordable := slices.DeleteFunc(slices.Clone(msg.Hits), func(h protocols.Hit) bool { return !h.Lot.Serves(&r.Claim) })
	// Cached answers can be wrong, and must not send a job to and fro without a pause.
	bouncing := msg.Final && r.history != nil && r.history.Moves > 2*len(r.history.Visited) && r.abroad.misses == 0
	switch {
	case c.now > r.Job.StartBy():
		c.enter(r)
	case len(affordable) > 0 && c.Policy.Pushes():
		r.abroad.hits = affordable
		c.pushAbroad(r)
	case len(affordable) > 0 && !bouncing:
		c.buyAbroad(r, affordable)
	case len(r.abroad.refused) > 0:
		c.endNegotiation(r, reasonTurnedAway)
	case msg.Final && c.Policy.Pushes():
		c.endNegotiation(r, reasonNotFound)
	case len(msg.Hits) > 0 && !r.abroad.pricedOut && !hasVisited(r.history, msg.Hits[0].Coordinator):
		c.refer(r, msg.Hits[0].Coordinator) // to wait where the ask may fall
	case len(msg.Hits) > 0 || r.abroad.pricedOut:
		c.park(r, reasonPricedOut, true)
	default:
		c.park(r, reasonNotFound, false)
	}
}

const reasonNotFound = "its search found no site that can run it"

// seekAgainAt is when to look elsewhere again for a parked request: asks change, and sites come back.
// The gaps double, up to a lease where there are failures, and otherwise until it is not worth asking.
func (c *Coordinator) seekAgainAt(r *request) market.Time {
	const mostMisses = 14
	r.abroad.misses++
	gap := market.Seconds(c.Rules.Balancing.Period.Seconds() * float64(int(1)<<min(r.abroad.misses-1, mostMisses)))
	switch {
	case c.Timing.Lease > 0:
		return c.now.Add(min(gap, c.Timing.Lease))
	case r.abroad.misses > mostMisses:
		return market.Never
	}
	return c.now.Add(gap)
}

// foreignStall is another coordinator's, known only for the length of one award.
func foreignStall(hit *protocols.Hit) *stall {
	return &stall{foreign: true, seller: hit.Seller, auction: hit.Auction, advert: protocols.State{Resource: hit.Resource}, lot: hit.Lot}
}

func (c *Coordinator) pushAbroad(r *request) {
	hit := &r.abroad.hits[0]
	r.abroad.hits = r.abroad.hits[1:]
	c.assign(r, foreignStall(hit))
}

// buyAbroad buys once from the cheapest seller found, if that had room. Otherwise the job must wait,
// and does so with the coordinator that gets that seller's adverts. A market always leaves it to that
// coordinator, where the seller's rivals and the other bids are.
func (c *Coordinator) buyAbroad(r *request, hits []protocols.Hit) {
	best := &hits[0]
	for i := range hits {
		h := &hits[i]
		room, bestHasRoom := h.Lot.Admits(&r.Claim, c.now), best.Lot.Admits(&r.Claim, c.now)
		if room && !bestHasRoom || room == bestHasRoom && h.Lot.Offer(r.Job).Beats(best.Lot.Offer(r.Job)) {
			best = h
		}
	}
	if r.abroad.tried || c.Policy.Payment == AtMarketPrice || !best.Lot.Admits(&r.Claim, c.now) {
		c.refer(r, best.Coordinator)
		return
	}
	r.abroad.tried = true
	c.dispatch(r, foreignStall(best), market.ByDispatch, market.Balance{})
}

// turnedAway follows a site's refusal of one more guest.
func (c *Coordinator) turnedAway(r *request, by *stall) {
	switch {
	case r.fate != 0 || !by.foreign:
		r.abroad.refused = append(r.abroad.refused, by.seller)
		c.enter(r)
	case len(r.abroad.hits) > 0:
		c.pushAbroad(r)
	default:
		c.endNegotiation(r, reasonTurnedAway)
	}
}

const reasonTurnedAway = "every site found for it had too many guest jobs"

// endNegotiation rejects a request after its last round of negotiation, and otherwise tries again in a while.
func (c *Coordinator) endNegotiation(r *request, reason string) {
	r.abroad.refused = nil
	if r.abroad.rounds++; r.abroad.rounds >= c.Rules.Attempts {
		c.decline(r, market.Rejected, reason)
		return
	}
	c.become(r, pausing)
	c.schedule(&r.due, min(c.now.Add(c.Rules.Balancing.Period), r.Job.StartBy().Add(1)), r)
}

func (c *Coordinator) refer(r *request, to *protocols.Agent) {
	c.deliver(&protocols.Referral{Header: c.toBroker(r), Attempt: r.attempt, To: to, TakenUp: r.takenUp})
	c.close(r)
}

// poller asks peers about their load, at most once a period.
type poller struct {
	last market.Time
	due  deadline
	// fruitless counts the polls since anything happened here.
	fruitless int
}

func (a *agent) pollSoon(p *poller, period market.Time) {
	if !p.due.pending() {
		a.schedule(&p.due, max(a.now, p.last+period), p)
	}
}

// pollees returns the peers to ask this time: all but the agent itself, or some drawn at random.
func (a *agent) pollees(peers []*protocols.Agent, count int) (chosen []*protocols.Agent) {
	if count == EveryPeer || count >= len(peers)-1 {
		return slices.DeleteFunc(slices.Clone(peers), func(p *protocols.Agent) bool { return p == a.Self })
	}
	for len(chosen) < count {
		if p := peers[a.stream().IntN(len(peers))]; p != a.Self && !slices.Contains(chosen, p) {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

func (l *line) wanted() int { return l.cores - l.supply + l.demand }

func (c *Coordinator) overloaded(l *line) bool {
	return l.book.Len()+l.reserved.Len() > 0 && float64(l.wanted()) > c.Rules.Balancing.Threshold*float64(l.cores)
}

// seekRelief is called when a request is found to have no room here.
func (c *Coordinator) seekRelief() {
	if c.hasPeers() {
		if c.relief.due.pending() && c.relief.due.at > c.now.Add(c.Rules.Balancing.Period) {
			c.unschedule(&c.relief.due)
		}
		c.relief.fruitless = 0
		c.pollSoon(&c.relief, market.Time(c.Rules.Balancing.Period))
	}
}

func (c *Coordinator) pollPeers() {
	if slices.ContainsFunc(c.lines, c.overloaded) {
		for _, peer := range c.pollees(c.Peers, c.Rules.Balancing.Peers) {
			c.send(&protocols.LoadQuery{Header: c.open(protocols.FIPAQuery, peer)})
		}
		c.relief.last = c.now
		c.relief.fruitless++
		// After a long quiet the gaps grow. Polls stop only if nothing runs here, so that a simulation can end.
		if late := c.relief.fruitless - mostQuietPeriods; late < 0 || c.lines[0].supply < c.lines[0].cores {
			c.schedule(&c.relief.due, c.now.Add(market.Seconds(c.Rules.Balancing.Period.Seconds()*float64(max(late, 1)))), &c.relief)
		}
	}
}

func (c *Coordinator) reportLoad(query *protocols.LoadQuery) {
	report := &protocols.LoadReport{Header: query.Reply()}
	for _, l := range c.lines {
		if l.cores > 0 {
			report.Loads = append(report.Loads, protocols.Load{Type: l.resourceType, Cores: l.cores, Wanted: l.wanted(), Widest: c.widest(l).idle()})
		}
	}
	c.send(report)
}

// widest returns, of a line's open stalls, the one with the most cores. One that is open to all users comes first.
func (c *Coordinator) widest(l *line) (widest *stall) {
	reach := func(s *stall) int {
		if r := s.advert.Lot.Resource; len(r.Users) == 0 {
			return 1<<30 + r.Cores
		}
		return s.counted
	}
	for _, s := range c.stalls {
		if s.counted > 0 && (l == c.lines[0] || l == s.line) && (widest == nil || reach(s) > reach(widest)) {
			widest = s
		}
	}
	return widest
}

// mostPassedOver bounds the search for jobs that have not been at a peer before.
const mostPassedOver = 64

// handOff passes a peer waiting jobs, best first, for as long as that leaves it no more loaded than this coordinator.
func (c *Coordinator) handOff(report *protocols.LoadReport) {
	for _, theirs := range report.Loads {
		l := c.byType[theirs.Type]
		if theirs.Type == "" {
			l = c.lines[0]
		}
		var passedOver []*market.Entry[*request]
		for left := cmp.Or(c.Rules.Balancing.Most, math.MaxInt); left > 0 && l != nil && c.overloaded(l) && len(passedOver) < mostPassedOver; left-- {
			r := ownerOf(l.books().First(&theirs.Widest, c.now))
			// One that is fresh may yet find room here.
			if r == nil || r.isFresh() || (theirs.Wanted+r.Job.Cores)*l.cores > (l.wanted()-r.Job.Cores)*theirs.Cores && theirs.Wanted+r.Job.Cores > theirs.Cores {
				break
			}
			if hasVisited(r.history, report.Sender) {
				r.Leave()
				passedOver = append(passedOver, &r.Entry)
				continue
			}
			theirs.Wanted += r.Job.Cores
			c.refer(r, report.Sender)
		}
		for _, e := range passedOver {
			e.Rejoin()
		}
	}
}

func hasVisited(h *protocols.History, agent *protocols.Agent) bool {
	return h != nil && slices.Contains(h.Visited, agent)
}

// relayOutlookQuery is the upper level of migration, between groups.
func (c *Coordinator) relayOutlookQuery(query *protocols.OutlookQuery) {
	var to []*protocols.Agent
	if query.Sender == query.Origin {
		to = c.pollees(c.Peers, c.Rules.Balancing.Peers)
	} else if len(c.stalls) > 0 {
		to = append(to, slices.MinFunc(c.stalls, compareBacklog).seller)
	}
	for _, receiver := range to {
		c.send(&protocols.OutlookQuery{Header: c.resume(query.Protocol, query.Conversation, receiver), Origin: query.Origin})
	}
}

func compareBacklog(a, b *stall) int {
	wanted := func(s *stall) int { return s.owner.cores - s.owner.free + s.advert.Queued }
	return wanted(a)*b.owner.cores - wanted(b)*a.owner.cores
}
