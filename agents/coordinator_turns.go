package agents

// Fair turns: between equal bids, the user with less recent use goes first.
//
// Use changes with every start and end, and a long backlog cannot be ranked anew each time. So only
// the job at the front of each of a user's queues is ranked by use. The rest stand behind all of those.

import (
	"math"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/floating"
	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

type turns struct {
	halfLife time.Duration
	users    map[userKey]*user
	// waiting lists the users that have had queues since the last review, and stirred those whose fronts must be ranked again.
	waiting, stirred []*user
	reviewed         market.Time
}

// reviews is how often in a half-life the fading of past use is brought into all ranks.
const reviews = 100

type user struct {
	// cores is what they occupy now, and average follows it with a lag.
	cores           int
	average         float64
	updated         market.Time
	queues          []*userQueue
	listed, stirred bool
	// use is what their fronts are ranked by.
	use float64
}

// userQueue holds those of a user's waiting jobs that need much the same, so that one which
// waits for a certain resource does not hide those that could run on another.
type userQueue struct {
	user  *user
	kind  jobKind
	turns pqueue.Queue[*turn]
	front *turn
}

type jobKind struct {
	line                     *line
	access                   *market.Access
	cores, gpus, memoryClass int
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

// averageAt can look back as well as ahead, as if the user had had their present cores all along.
func (t *turns) averageAt(u *user, at market.Time) float64 {
	kept := floating.Exp2(-float64(at-u.updated) / float64(t.halfLife))
	return float64(kept*u.average) + float64((1-kept)*float64(u.cores))
}

func (t *turns) use(u *user, cores int, now market.Time) {
	u.average, u.updated, u.cores = t.averageAt(u, now), now, u.cores+cores
	t.stir(u)
}

// join puts a request into its user's queue, with the rank that the policy gives it.
func (t *turns) join(r *request, plain market.Rank) {
	if r.turn == nil {
		r.turn = &turn{request: r, came: market.Never}
	}
	t.leave(r)
	u, kind := t.userOf(r), jobKind{r.line, r.Job.Access, r.Job.Cores, r.Job.GPUs, r.Job.MemoryClass()}
	i := slices.IndexFunc(u.queues, func(q *userQueue) bool { return q.kind == kind })
	if i < 0 {
		if !u.listed {
			u.listed, t.waiting = true, append(t.waiting, u)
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
	if t.kept {
		rank.Tie = least - 1
	} else if t.queue.front == t {
		rank.Tie = least + int64(min(t.queue.user.use*resolution, -least/2))
	}
	return rank
}

// takeTurns ranks again the front jobs of the users whose use or queues have changed.
func (c *Coordinator) takeTurns() {
	t := c.turns
	if c.now.Sub(t.reviewed) >= t.halfLife/reviews {
		t.reviewed = c.now
		t.waiting = slices.DeleteFunc(t.waiting, func(u *user) bool {
			t.stir(u)
			u.listed = len(u.queues) > 0
			return !u.listed
		})
	}
	for _, u := range t.stirred {
		// All are measured as of one moment, so users with equal cores stay in the right order until the next review.
		u.use, u.stirred = float64(u.cores)+t.averageAt(u, t.reviewed), false
		u.queues = slices.DeleteFunc(u.queues, func(q *userQueue) bool { return q.turns.Len() == 0 })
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
	s.occupants, s.occupied = append(s.occupants, occupant{r.attempt, u, r.Job.Cores}), s.occupied+r.Job.Cores
	c.turns.use(u, r.Job.Cores, c.now)
}

// vacate stops counting a job that has ended. As that news can be lost, it also drops the oldest for
// as long as the stall has more occupants than busy cores.
func (c *Coordinator) vacate(s *stall, ended market.Attempt) {
	drop := func(i int) {
		o := s.occupants[i]
		s.occupants, s.occupied = slices.Delete(s.occupants, i, i+1), s.occupied-o.cores
		c.turns.use(o.user, -o.cores, c.now)
	}
	if i := slices.IndexFunc(s.occupants, func(o occupant) bool { return o.attempt == ended }); i >= 0 {
		drop(i)
	}
	for busy := s.advert.Lot.Resource.Cores - s.advert.Lot.Free.Cores + s.promised.Now.Cores; s.occupied > max(busy, 0); {
		drop(0)
	}
}
