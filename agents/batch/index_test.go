package batch

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

type starter func(*Pool)

func (s starter) StartOn(p *Pool) { s(p) }

// history puts a site through random events, and returns all that it decided.
func history(seed uint64, queueName string, few int) (decided []string) {
	defer func(was int) { fewPools = was }(fewPools)
	fewPools = few
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	types := []string{"", "x", "y"}
	resources := make([]*market.Resource, 1+random.IntN(40))
	for i := range resources {
		resources[i] = &market.Resource{
			Type: types[pick(0, 1, 2)], Cores: pick(4, 4, 8, 70, 130), Memory: int64(pick(0, 64)), GPUs: pick(0, 0, 2),
			Speed: float64(pick(1, 1, 2)), Cost: market.Rate(pick(0, 2, 2, 4)),
			Staging: func(job *market.Job) time.Duration { return time.Duration(job.Input * int64(1+i%3)) },
		}
	}
	pools := NewPools(resources)
	queue, now := Disciplines[queueName](pools), market.Time(0)
	note := func(what string, id market.JobID, p *Pool) {
		if p != nil {
			decided = append(decided, fmt.Sprint(now, " ", what, " ", id, " on ", p.Index))
		}
	}
	ends := map[market.Time][]func(){}
	for id := range market.JobID(400) {
		job := &market.Job{
			ID: id + 1, Submitted: now, Type: types[pick(0, 0, 1, 2)], Estimate: time.Duration(pick(10, 20, 60)) * time.Second,
			Cores: pick(1, 2, 3, 4, 8, 62, 65, 100), Memory: int64(pick(0, 0, 30)), GPUs: pick(0, 0, 0, 1), Input: int64(pick(0, 0, 1e9, 1e11)),
		}
		claim, runs := market.Claim{Job: job, Bid: market.Rate(pick(1, 3, 9, 9))}, time.Duration(pick(5, 10, 20, 70))*time.Second
		claim.Rank = market.Order(market.ByArrival).Rank(job, claim.Bid)
		best, _ := pools.Best(&claim, now)
		earliest, _ := pools.Earliest(&claim, now)
		note("offered", job.ID, best)
		note("promised", job.ID, earliest)
		if pools.WhyUnserved(&claim) == "" {
			queue.Add(&Waiting{Claim: claim, Owner: starter(func(p *Pool) {
				note("started", job.ID, p)
				booking := p.Occupy(job, now)
				ends[now.Add(runs)] = append(ends[now.Add(runs)], func() { p.Vacate(booking, now) })
			})})
		}
		if p := pools.All[random.IntN(len(resources))]; random.IntN(5) == 0 {
			p.SetAsk(market.Rate(pick(0, 1, 2, 4)))
		}
		queue.Dispatch(now)
		queue.Protect(now)
		if random.IntN(3) == 0 {
			for _, p := range pools.All {
				p.Lot(now) // where jobs overrun, a reservation's start depends on when it is first read
			}
			now = now.Add(time.Second)
			for _, end := range ends[now] {
				end()
				queue.Dispatch(now)
			}
		}
	}
	return decided
}

func TestIndexChangesNoDecision(t *testing.T) {
	decisions := 0
	for _, queue := range []string{"fcfs", "easy", "sjf"} {
		for seed := range uint64(60) {
			want, got := history(seed, queue, 1000), history(seed, queue, 0)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("%s, seed %d: got %q, want %q", queue, seed, got[i], want[i])
				}
			}
			if decisions += len(want); len(got) != len(want) {
				t.Fatalf("%s, seed %d: got %d decisions, want %d", queue, seed, len(got), len(want))
			}
		}
	}
	if decisions < 50_000 {
		t.Errorf("only %d decisions were compared", decisions)
	}
}
