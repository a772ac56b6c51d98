package agents_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// threeSites have 4 cores each, at costs of 1, 2 and 3.
func threeSites(t *testing.T, policy string) *rig {
	t.Helper()
	r := newRig(t, policy, agents.DefaultRules(), lease, []market.Resource{{Cores: 4, Cost: 1}}, []market.Resource{{Cores: 4, Cost: 2}}, []market.Resource{{Cores: 4, Cost: 3}})
	t.Cleanup(r.Close)
	return r
}

// meddle gives the messages of type M that pass the test these delays, one for each copy.
func meddle[M protocols.Message](r *rig, test func(M) bool, delays ...time.Duration) {
	r.Tamper = func(m protocols.Message) []time.Duration {
		if m, ok := m.(M); ok && test(m) {
			return delays
		}
		return []time.Duration{0}
	}
}

var wholeSite = market.Job{Cores: 4, Estimate: 10 * time.Second, Bid: 9}

func TestLateProposalIsRejectedAndItsHoldReleased(t *testing.T) {
	r := threeSites(t, "tender")
	meddle(r, func(m *protocols.Propose) bool { return m.Sender.Name == "a" && m.Ticket.Job == 1 }, 6*time.Second)
	first, second := r.submit(0, wholeSite), r.submit(7*time.Second, wholeSite)
	r.runUntil(time.Minute)
	r.wantSaid("5.02 coordinator>b accept-proposal: job 1 at 3", "6.06 coordinator>a reject-proposal: too late")
	if r.receipts[first].Manager.Name != "b" || r.receipts[second].Manager.Name != "a" {
		t.Errorf("the second job did not get the cores that were on hold:\n%q", r.said)
	}
}

func TestHoldExpiresWhenItsVerdictIsLost(t *testing.T) {
	r := threeSites(t, "tender")
	meddle(r, func(*protocols.RejectProposal) bool { return r.Now() < market.Time(time.Second) })
	long := wholeSite
	long.Estimate = time.Minute
	r.submit(0, long)
	second := r.submit(time.Second, wholeSite)
	r.runUntil(time.Hour)
	r.wantSaid("1.04 b>coordinator refuse: no room for job 2")
	if start := r.receipts[second].Start.Seconds(); start < 10 || start > 10.2 {
		t.Errorf("the second job started at %v s; the holds expire at 10.04 s", start)
	}
}

func TestCallStaysOpenAfterAnEarlyRefusal(t *testing.T) {
	rules := agents.DefaultRules()
	rules.SearchLimit = agents.EverySeller
	r := newRig(t, "tender", rules, lease, []market.Resource{{Cores: 1}}, []market.Resource{{Cores: 4, Cost: 2}})
	defer r.Close()
	meddle(r, func(*protocols.Propose) bool { return true }, 3*time.Second)
	r.submit(0, wholeSite)
	r.runUntil(time.Minute)
	r.wantSaid("0.04 a>coordinator refuse: no room for job 1", "3.06 coordinator>b accept-proposal: job 1 at 9")
}

func TestSellerThatOffersAnUnknownResourceIsNotCalledAgainAtOnce(t *testing.T) {
	r := newRig(t, "tender", agents.DefaultRules(), lease, []market.Resource{{Cores: 4, Cost: 2}, {Cores: 4, Cost: 1}})
	defer r.Close()
	// A new coordinator hears only of the dear resource, and is offered the cheap one.
	r.at(time.Second, r.startCoordinator)
	meddle(r, func(m *protocols.Advert) bool { return m.Resource == 1 && r.Now() < market.Time(5*time.Minute) })
	id := r.submit(2*time.Minute, wholeSite)
	r.runUntil(time.Hour)
	calls := len(slices.DeleteFunc(r.said, func(line string) bool { return !strings.Contains(line, "coordinator>a cfp") }))
	if got := r.receipts[id]; got.Outcome != market.Completed || got.Start < market.Time(5*time.Minute) || calls > 20 {
		t.Errorf("after %d calls: %+v", calls, got)
	}
}

func TestWithdrawalFreesHeldCoresAtOnce(t *testing.T) {
	r := threeSites(t, "tender")
	meddle(r, func(m *protocols.Propose) bool { return m.Sender.Name == "c" && m.Ticket.Job == 1 }, 2*time.Second)
	first, second := r.submit(0, wholeSite), r.submit(1100*ms, wholeSite)
	r.at(time.Second, func() { r.Tell(r.broker, agents.Withdraw(first)) })
	r.runUntil(time.Minute)
	r.wantSaid("1.02 coordinator>a reject-proposal: the request was withdrawn", "2.06 coordinator>c reject-proposal: the request was withdrawn")
	if got := r.receipts[second]; r.receipts[first].Outcome != market.Cancelled || got.Manager.Name != "a" || got.Start.Seconds() > 1.2 {
		t.Errorf("the second job started at %v s on %s", got.Start.Seconds(), got.Manager.Name)
	}
}

func TestEveryMessageRepeatedMakesOneContractAndOnePayment(t *testing.T) {
	for policy := range agents.Policies {
		t.Run(policy, func(t *testing.T) {
			r := threeSites(t, policy)
			// The last copy comes long after the job has ended.
			meddle(r, func(protocols.Message) bool { return true }, 0, 0, 30*time.Second)
			id := r.submit(0, wholeSite)
			r.runUntil(time.Hour)
			if len(r.started) != 1 || r.receipts[id].Outcome != market.Completed || r.receipts[id].Price == 0 {
				t.Errorf("started %v, and ended %+v", r.started, r.receipts[id])
			}
		})
	}
}

func TestBidThatChangesAfterTheAwardLeavesThePrice(t *testing.T) {
	r := threeSites(t, "tender")
	id := r.submit(0, wholeSite)
	r.at(50*ms, func() { r.Tell(r.broker, agents.Rebid{Job: id, Bid: 1.5}) })
	r.runUntil(time.Minute)
	r.wantSaid("0.05 broker>coordinator propose: job 1, bid 1.5", "0.06 coordinator>a accept-proposal: job 1 at 2")
	if price := r.receipts[id].Contract.Price; price != 2 {
		t.Errorf("the price became %v", price)
	}
}

func TestCutOffManagerStopsTheJobBeforeItsRetryStarts(t *testing.T) {
	for retries, want := range []market.Outcome{market.Lost, market.Completed} {
		r := threeSites(t, "hybrid")
		meddle(r, func(m protocols.Message) bool {
			return r.Now().Seconds() > 60 && (m.Head().Sender.Name == "a" || m.Head().Receiver.Name == "a")
		})
		id := r.submit(0, market.Job{Cores: 1, Estimate: time.Hour, Bid: 9, Retries: retries})
		r.runUntil(2 * time.Hour)
		if got := r.receipts[id]; got.Outcome != want || len(r.started) != retries+1 || want == market.Lost && got.Price != 0 {
			t.Errorf("with %d retries: %+v", retries, got)
		}
		r.Close()
	}
}

func TestOneMessageRenewsAllOfAManagersLeases(t *testing.T) {
	r := threeSites(t, "hybrid")
	for range 3 {
		r.submit(0, market.Job{Cores: 1, Estimate: 10 * lease, Bid: 9})
	}
	r.runUntil(time.Hour)
	r.wantSaid("5.00 a>broker request: renew [job 1 job 2 job 3]")
	for id, got := range r.receipts {
		if got.Outcome != market.Completed || got.Retries != 0 {
			t.Errorf("job %d: %+v", id, got)
		}
	}
}

func TestNetworkSlowerThanTheTimeoutStillTrades(t *testing.T) {
	r := threeSites(t, "tender")
	meddle(r, func(protocols.Message) bool { return true }, 8*time.Second)
	id := r.submit(0, wholeSite)
	if r.runUntil(time.Hour); r.receipts[id].Outcome != market.Completed {
		t.Errorf("%+v", r.receipts[id])
	}
}

func TestMisdirectedMessageIsNotUnderstood(t *testing.T) {
	r := threeSites(t, "hybrid")
	r.Tell(r.managers[0], &protocols.Found{Header: protocols.Header{Sender: &r.broker.Agent, Receiver: &r.managers[0].Agent}})
	r.runUntil(time.Second)
	if last := r.said[len(r.said)-1]; last != "0.00 a>broker not-understood: unexpected inform" {
		t.Errorf("the last word was %q", last)
	}
}

func drawGrid(t *rapid.T, lease time.Duration) (r *rig, widest int) {
	sites := make([][]market.Resource, rapid.IntRange(1, 4).Draw(t, "sites"))
	for i := range sites {
		for range rapid.IntRange(1, 2).Draw(t, "resources") {
			sites[i] = append(sites[i], market.Resource{
				Type: rapid.SampledFrom([]string{"", "x", "y"}).Draw(t, "type"), Cores: rapid.IntRange(1, 8).Draw(t, "cores"), Memory: 10,
				Cost: market.Rate(rapid.IntRange(0, 3).Draw(t, "cost")), Speed: rapid.SampledFrom([]float64{1, 2}).Draw(t, "speed"),
			})
		}
	}
	rules := agents.DefaultRules()
	rules.MaxWait = rapid.SampledFrom([]time.Duration{0, time.Minute, time.Hour}).Draw(t, "max wait")
	rules.SearchLimit = rapid.SampledFrom([]int{1, 2, 32, agents.EverySeller}).Draw(t, "limit")
	policy := rapid.SampledFrom(slices.Sorted(maps.Keys(agents.Policies))).Draw(t, "policy")
	rules.Auction, rules.Step = rapid.SampledFrom([]agents.AuctionForm{agents.Sealed, agents.English, agents.Dutch}).Draw(t, "auction"), 0.1
	rules.FairTurns = rapid.SampledFrom([]time.Duration{0, time.Hour}).Draw(t, "fair turns")
	r = newRig(t, policy, rules, lease, sites...)
	if agents.Policies[policy].Payment == agents.AtMarketPrice {
		r.patron.Funding = rapid.SampledFrom([]*agents.Funding{nil, {Allowance: market.Credit, Period: time.Minute}}).Draw(t, "funding")
	}
	return r, sites[0][0].Cores
}

// submitRandomJobs also cancels some and changes the bids of others. It returns the jobs that may not complete.
func submitRandomJobs(r *rig, random *rand.Rand, retries int) (excused map[market.JobID]bool) {
	excused = map[market.JobID]bool{}
	seconds := func(n int) time.Duration { return time.Duration(random.IntN(n)) * time.Second }
	for range 40 {
		at := seconds(20) * 10
		job := market.Job{
			Type: []string{"", "", "x", "y"}[random.IntN(4)], Cores: 1 + random.IntN(1+random.IntN(8)), Memory: random.Int64N(8),
			Estimate: seconds(60), Payload: seconds(60), Bid: market.Rate(random.IntN(8)), Retries: retries * random.IntN(2),
			User: []string{"ann", "bob", "cat"}[random.IntN(3)],
		}
		if random.IntN(5) == 0 {
			job.Patience = seconds(100) + 50*ms
		}
		id, later := r.submit(at, job), at+seconds(3)*10+time.Duration(random.IntN(100))*ms
		switch excused[id] = job.Patience > 0 || job.Retries < retries; random.IntN(8) {
		case 0:
			excused[id] = true
			r.at(later, func() { r.Tell(r.broker, agents.Withdraw(id)) })
		case 1:
			bid := market.Rate(random.IntN(8))
			r.at(later, func() { r.Tell(r.broker, agents.Rebid{Job: id, Bid: bid}) })
		}
	}
	return excused
}

func (r *rig) wantAllServed(excused map[market.JobID]bool) {
	for id, got := range r.receipts {
		if got.Outcome != market.Completed && got.Outcome != market.Rejected && !excused[id] {
			r.t.Fatalf("job %d: %+v", id, got)
		}
	}
}

// probe submits a job that starts promptly only if no hold, promise or reservation has been left behind.
func (r *rig) probe(at time.Duration, cores int) (check func()) {
	id := r.submit(at, market.Job{Cores: cores, Memory: 10, Estimate: time.Second, Bid: 100})
	return func() {
		if got := r.receipts[id]; got.Outcome != market.Completed || got.Start.Sub(market.Time(at)) > 21*time.Second { // a cycle of matchmaking
			r.t.Fatalf("the idle grid did not serve a new job at once: %+v", got)
		}
	}
}

func TestRandomGridsServeEveryJob(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, widest := drawGrid(t, 0)
		defer r.Close()
		r.coordinator.Processing = rapid.SampledFrom([]time.Duration{0, 10 * ms}).Draw(t, "processing")
		excused := submitRandomJobs(r, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), 0)
		check := r.probe(50*time.Minute, widest)
		r.runUntil(time.Hour)
		r.wantAllServed(excused)
		check()
	})
}

func TestRandomGridsSurviveLostRepeatedAndLateMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, widest := drawGrid(t, lease)
		defer r.Close()
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		trouble := rapid.SampledFrom([]float64{0.02, 0.2, 0.7}).Draw(t, "trouble")
		r.Tamper = func(protocols.Message) (delays []time.Duration) {
			if r.Now() > market.Time(10*time.Minute) || random.Float64() > trouble {
				return []time.Duration{0}
			}
			for range random.IntN(3) {
				delays = append(delays, time.Duration(random.Int64N(int64([]time.Duration{50 * ms, 10 * time.Second, 2 * lease}[random.IntN(3)]))))
			}
			return delays
		}
		excused := submitRandomJobs(r, random, 100)
		check := r.probe(80*time.Minute, widest)
		r.runUntil(83 * time.Minute)
		r.wantAllServed(excused)
		check()
	})
}
