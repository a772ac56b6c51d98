package agents

// Fair turns: between equal bids, the user with less recent use goes first.
//
// Use changes with every start and end, and a long backlog cannot be ranked anew each time. So only
// the job at the front of each of a user's queues is ranked by use. The rest stand behind all of those.

import (
	"math"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

type turns struct {
	halfLife time.Duration
	users    map[userKey]*user
	// waiting lists the users that have queues, and stirred those whose fronts must be ranked again.
	waiting, stirred []*user
	reviewed         market.Time
}

// reviewPeriod is how often the fading of past use is brought into the ranks.
const reviewPeriod = time.Second

type user struct {
	// cores is what they occupy now, and average follows it with a lag.
	cores   int
	average float64
	updated market.Time
	queues  []*userQueue
	stirred bool
}

// userQueue holds those of a user's waiting jobs that are of one type and width.
type userQueue struct {
	user  *user
	kind  jobKind
	turns pqueue.Queue[*turn]
	front *turn
}

type jobKind struct {
	line        *line
	cores, gpus int
}

// turn is a request's place among its user's.
type turn struct {
	pqueue.Place
	request *request
	// plain is its rank without regard to use.
	plain market.Rank
	queue *userQueue
	// came is when it first reached the front, from which its wait counts towards MaxWait.
	came market.Time
	// kept says that cores are being collected for it. Those who give them up must not get ahead by doing so.
	kept bool
}

func (t *turn) Before(other *turn) bool { return t.plain.Before(other.plain) }

// occupant is a job that counts towards its user's use.
type occupant struct {
	attempt market.Attempt
	user    *user
	cores   int
}

func (t *turns) userOf(r *request) *user {
	key := userKey{r.broker, r.Job.User}
	if t.users[key] == nil {
		t.users[key] = &user{}
	}
	return t.users[key]
}

func (t *turns) stir(u *user) {
	if !u.stirred {
		u.stirred, t.stirred = true, append(t.stirred, u)
	}
}

func (t *turns) use(u *user, cores int, now market.Time) {
	kept := math.Exp2(-float64(now-u.updated) / float64(t.halfLife))
	u.average, u.updated, u.cores = kept*u.average+(1-kept)*float64(u.cores), now, u.cores+cores
	t.stir(u)
}

// join puts a request into its user's queue, with the rank that the policy gives it.
func (t *turns) join(r *request, plain market.Rank) {
	if r.turn == nil {
		r.turn = &turn{request: r, came: market.Never}
	}
	t.leave(r)
	u, kind := t.userOf(r), jobKind{r.line, r.Job.Cores, r.Job.GPUs}
	i := slices.IndexFunc(u.queues, func(q *userQueue) bool { return q.kind == kind })
	if i < 0 {
		if len(u.queues) == 0 {
			t.waiting = append(t.waiting, u)
		}
		i, u.queues = len(u.queues), append(u.queues, &userQueue{user: u, kind: kind})
	}
	r.turn.plain, r.turn.queue = plain, u.queues[i]
	r.turn.queue.turns.Push(r.turn)
	t.stir(u)
}

func (t *turns) leave(r *request) {
	if q := r.turn.queue; q != nil {
		if q.turns.Remove(r.turn); q.front == r.turn {
			q.front = nil
		}
		r.turn.queue = nil
		t.stir(q.user)
	}
}

// rank breaks ties by use. Those ties are negative, and so ahead of any time of submission.
func (t *turn) rank() market.Rank {
	const resolution, least = 1e12, math.MinInt64 / 2
	rank := t.plain
	if u := t.queue.user; t.kept {
		rank.Tie = least - 1
	} else if t.queue.front == t {
		rank.Tie = least + int64(min((float64(u.cores)+u.average)*resolution, -least/2))
	}
	return rank
}

// takeTurns ranks again the front jobs of the users whose use or queues have changed.
func (c *Coordinator) takeTurns() {
	t := c.turns
	if c.now.Sub(t.reviewed) >= reviewPeriod {
		t.reviewed = c.now
		for _, u := range t.waiting {
			t.stir(u)
		}
	}
	for _, u := range t.stirred {
		t.use(u, 0, c.now)
		hadQueues := len(u.queues) > 0
		u.queues = slices.DeleteFunc(u.queues, func(q *userQueue) bool { return q.turns.Len() == 0 })
		if u.stirred = false; hadQueues && len(u.queues) == 0 {
			t.waiting = slices.DeleteFunc(t.waiting, func(other *user) bool { return other == u })
		}
		for _, q := range u.queues {
			former := q.front
			if q.front = q.turns.First(); former != nil && former != q.front {
				c.rank(former.request)
			}
			q.front.came = min(q.front.came, c.now)
			c.rank(q.front.request)
		}
	}
	t.stirred = t.stirred[:0]
}

func (c *Coordinator) occupy(r *request, s *stall) {
	u := c.turns.userOf(r)
	s.occupants = append(s.occupants, occupant{r.attempt, u, r.Job.Cores})
	c.turns.use(u, r.Job.Cores, c.now)
}

// vacate stops counting a job that has ended. As that news can be lost, it also drops the oldest for
// as long as the stall has more occupants than busy cores.
func (c *Coordinator) vacate(s *stall, ended market.Attempt) {
	excess := s.advert.Lot.Free.Cores - s.promised.Now.Cores - s.advert.Lot.Resource.Cores
	drop := func(gone func(occupant) bool) {
		s.occupants = slices.DeleteFunc(s.occupants, func(o occupant) bool {
			if !gone(o) {
				return false
			}
			excess -= o.cores
			c.turns.use(o.user, -o.cores, c.now)
			return true
		})
	}
	for _, o := range s.occupants {
		excess += o.cores
	}
	drop(func(o occupant) bool { return o.attempt == ended })
	drop(func(occupant) bool { return excess > 0 })
}
