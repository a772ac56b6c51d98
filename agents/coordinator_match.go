package agents

// Periodic matchmaking with fair share and claim reuse, after HTCondor.

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/floating"
	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Matchmaking places jobs in cycles. In each, users get cores in inverse proportion to their recent
// use, and any job that fits may start: there are no reservations. A job goes to the resource that
// it leaves the fewest cores free on, and then the fastest.
type Matchmaking struct {
	// Interval is the longest time between cycles. A submission brings the next one forward, to no
	// sooner than MinGap after the last.
	Interval, MinGap time.Duration
	// HalfLife is that of a user's past use.
	HalfLife time.Duration
	// ClaimLife is how long after a match its cores go to the same user's next job without a cycle.
	ClaimLife time.Duration
}

// HTCondor has that system's default settings.
var HTCondor = Matchmaking{Interval: time.Minute, MinGap: 20 * time.Second, HalfLife: 24 * time.Hour, ClaimLife: 20 * time.Minute}

type matchmaker struct {
	*Matchmaking
	users map[userKey]*submitter
	// waiting lists the users that have had jobs waiting since the last cycle.
	waiting   []*submitter
	claims    map[attemptKey]*claim
	lastCycle market.Time
	nextCycle deadline
}

type userKey struct {
	broker *protocols.Agent
	user   string
}

// submitter is a user as the matchmaker sees them.
type submitter struct {
	pqueue.Place
	number int
	book   market.Book[*request]
	listed bool
	// inUse is the cores that they have now, and priority follows it with a lag. Lower is better.
	inUse    int
	priority float64
	updated  market.Time
}

// bestPriority is that of a user who has used nothing.
const bestPriority = 0.5

func (u *submitter) Before(v *submitter) bool {
	return cmp.Or(cmp.Compare(float64(u.inUse+1)*u.priority, float64(v.inUse+1)*v.priority), u.number-v.number) < 0
}

// claim is capacity that a user has been matched to.
type claim struct {
	user     *submitter
	job      attemptKey
	cores    int
	capacity market.Capacity
	since    market.Time
	due      deadline
}

func (m *matchmaker) use(u *submitter, cores int, now market.Time) {
	kept := floating.Exp2(-float64(now-u.updated) / float64(m.HalfLife))
	u.priority, u.updated = max(float64(kept*u.priority)+float64((1-kept)*float64(u.inUse)), bestPriority), now
	u.inUse += cores
}

func (m *matchmaker) submitter(r *request) *submitter {
	key := userKey{r.broker, r.Job.User}
	if m.users[key] == nil {
		m.users[key] = &submitter{number: len(m.users), priority: bestPriority}
	}
	return m.users[key]
}

// awaitMatch files a request that has entered the book under its user too.
func (c *Coordinator) awaitMatch(r *request) {
	m, u := c.matchmaker, c.matchmaker.submitter(r)
	r.byUser = &market.Entry[*request]{Claim: r.Claim, Owner: r}
	if u.book.Add(r.byUser); !u.listed {
		u.listed, m.waiting = true, append(m.waiting, u)
	}
	c.cycleBy(max(c.now, m.lastCycle.Add(m.MinGap)))
}

func (c *Coordinator) cycleBy(t market.Time) {
	if m := c.matchmaker; !m.nextCycle.pending() || t < m.nextCycle.at {
		c.schedule(&m.nextCycle, t, m)
	}
}

// awaitCycle schedules the next regular cycle. Those in which nothing has changed are skipped.
func (c *Coordinator) awaitCycle() {
	if m := c.matchmaker; len(m.waiting) > 0 {
		c.cycleBy(m.lastCycle.Add((c.now.Sub(m.lastCycle)/m.Interval + 1) * m.Interval))
	}
}

func (c *Coordinator) cycle() {
	m := c.matchmaker
	m.lastCycle = c.now
	var free []*stall
	for _, s := range c.stalls {
		if s.books.First(&s.lot, c.now) != nil {
			free = append(free, s)
		}
	}
	slices.SortFunc(free, tighter)
	var turns pqueue.Queue[*submitter]
	for _, u := range m.waiting {
		m.use(u, 0, c.now)
		turns.Push(u)
	}
	for turns.Len() > 0 && len(free) > 0 {
		u := turns.First()
		turns.Remove(u)
		if r := c.firstMatch(u, free); r != nil {
			s := c.choose(r.Job, c.candidates)
			at, _ := slices.BinarySearchFunc(free, s, tighter)
			free = slices.Delete(free, at, at+1)
			c.match(r, s, &claim{user: u, capacity: r.Job.Needs(), since: c.now})
			if turns.Push(u); s.books.First(&s.lot, c.now) != nil {
				at, _ = slices.BinarySearchFunc(free, s, tighter)
				free = slices.Insert(free, at, s)
			}
		}
	}
	m.waiting = slices.DeleteFunc(m.waiting, func(u *submitter) bool {
		turns.Remove(u)
		u.listed = u.book.Len() > 0
		return !u.listed
	})
}

func tighter(a, b *stall) int {
	if a.lot.Free.Cores != b.lot.Free.Cores {
		return a.lot.Free.Cores - b.lot.Free.Cores
	}
	return cmp.Or(cmp.Compare(b.lot.Resource.Pace(), a.lot.Resource.Pace()), cheaperStall(a, b))
}

func cheaperStall(a, b *stall) int {
	return cmp.Or(cmp.Compare(a.lot.Ask, b.lot.Ask), a.number-b.number)
}

// firstMatch returns the user's first job that fits anywhere, and sets the candidates for it.
func (c *Coordinator) firstMatch(u *submitter, free []*stall) *request {
	head := u.book.Head()
	if head == nil || c.findCandidates(head.Owner, free) {
		return ownerOf(head)
	}
	var first *market.Entry[*request]
	books := market.Books[*request]{&u.book}
	narrowest := books.NarrowestBefore(market.LastRank(), 0)
	for i := len(free) - 1; i >= 0 && free[i].lot.Free.Cores >= narrowest; i-- {
		if e := books.First(&free[i].lot, c.now); e != nil && (first == nil || e.Rank.Before(first.Rank)) {
			first, narrowest = e, books.NarrowestBefore(e.Rank, 0)
		}
	}
	if first != nil {
		c.findCandidates(first.Owner, free)
	}
	return ownerOf(first)
}

// findCandidates takes stalls that are tightest first. It needs only the first that fits, unless a selector is to choose.
func (c *Coordinator) findCandidates(r *request, among []*stall) bool {
	c.candidates = c.candidates[:0]
	for _, s := range among[sort.Search(len(among), func(i int) bool { return among[i].lot.Free.Cores >= r.Job.Cores }):] {
		if s.lot.Admits(&r.Claim, c.now) {
			if c.candidates = append(c.candidates, s); c.selector == nil {
				break
			}
		}
	}
	slices.SortFunc(c.candidates, cheaperStall)
	return len(c.candidates) > 0
}

func (c *Coordinator) match(r *request, s *stall, k *claim) {
	m := c.matchmaker
	k.job, k.cores = keyOf(r.attempt), r.Job.Cores
	m.claims[k.job] = k
	m.use(k.user, k.cores, c.now)
	if c.Timing.Lease > 0 { // the news of its end can be lost
		c.schedule(&k.due, c.now.Add(s.lot.Resource.Takes(r.Job)).Add(c.Timing.Lease), k)
	}
	c.dispatch(r, s, market.ByDispatch, r.line.balance(len(c.candidates)))
}

// endClaim stops counting a job against its user. It returns nil if that has been done.
func (c *Coordinator) endClaim(job attemptKey) *claim {
	k := c.matchmaker.claims[job]
	if k != nil {
		delete(c.matchmaker.claims, job)
		c.unschedule(&k.due)
		c.matchmaker.use(k.user, -k.cores, c.now)
	}
	return k
}

// reuseClaim gives the capacity of a job that has ended to the same user's next job that fits in it.
func (c *Coordinator) reuseClaim(s *stall, ended market.Attempt) {
	k := c.endClaim(keyOf(ended))
	if k == nil || c.now.Sub(k.since) >= c.matchmaker.ClaimLife || !s.lot.Free.Holds(k.capacity) {
		return
	}
	claimed := s.lot
	claimed.Free = k.capacity
	if r := ownerOf((market.Books[*request]{&k.user.book}).First(&claimed, c.now)); r != nil {
		k.capacity, c.candidates = r.Job.Needs(), append(c.candidates[:0], s)
		c.match(r, s, k)
	}
}
