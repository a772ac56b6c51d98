package agents_test

import (
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
)

func fairGrid(t *testing.T, cores int) *rig {
	t.Helper()
	rules := agents.DefaultRules()
	rules.FairTurns = 24 * time.Hour
	r := newRig(t, "hybrid", rules, lease, []market.Resource{{Cores: cores}})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) submitArray(at time.Duration, tasks int, job market.Job) (ids []market.JobID) {
	for range tasks {
		ids = append(ids, r.submit(at, job))
	}
	return ids
}

func (r *rig) wantStart(id market.JobID, from, to time.Duration) {
	r.t.Helper()
	if start := time.Duration(r.receipts[id].Start); start < from || start > to {
		r.t.Fatalf("job %d started at %v, not between %v and %v", id, start, from, to)
	}
}

func TestNewcomerGoesAheadOfAnArray(t *testing.T) {
	r := fairGrid(t, 1)
	r.submitArray(0, 50, market.Job{User: "ann", Cores: 1, Payload: time.Minute, Bid: 5})
	equal := r.submit(90*time.Second, market.Job{User: "bob", Cores: 1, Payload: time.Minute, Bid: 5})
	lower := r.submit(90*time.Second, market.Job{User: "cat", Cores: 1, Payload: time.Minute, Bid: 4})
	r.runUntil(2 * time.Hour)
	r.wantStart(equal, 2*time.Minute, 121*time.Second)
	r.wantStart(lower, 51*time.Minute, time.Hour)
}

func TestTurnsShareCoresAndNotStarts(t *testing.T) {
	r := fairGrid(t, 8)
	r.submitArray(0, 40, market.Job{User: "ann", Cores: 1, Payload: time.Hour, Bid: 5})
	short := r.submitArray(time.Minute, 240, market.Job{User: "bob", Cores: 1, Payload: time.Minute, Bid: 5})
	r.runUntil(10 * time.Hour)
	// Four of the eight cores take an hour over them, from when the first long jobs end.
	r.wantStart(short[239], 110*time.Minute, 121*time.Minute)
}

func TestWideJobKeepsItsTurnAsOthersMakeRoom(t *testing.T) {
	r := fairGrid(t, 4)
	r.submit(0, market.Job{User: "bob", Cores: 4, Payload: 5 * time.Hour, Bid: 5})
	for i := range 100 {
		r.submit(time.Minute, market.Job{User: "ann", Cores: 1, Payload: time.Duration(10+i%7) * time.Minute, Bid: 5})
	}
	wide := r.submit(5*time.Hour+time.Minute, market.Job{User: "bob", Cores: 4, Payload: time.Minute, Bid: 5})
	r.runUntil(24 * time.Hour)
	r.wantStart(wide, 5*time.Hour, 5*time.Hour+15*time.Minute)
}

func TestOldArrayDoesNotBecomeOverdueAllAtOnce(t *testing.T) {
	r := fairGrid(t, 1)
	r.submitArray(0, 10, market.Job{User: "ann", Cores: 1, Payload: 10 * time.Hour, Bid: 5})
	late := r.submit(55*time.Hour, market.Job{User: "bob", Cores: 1, Payload: time.Minute, Bid: 5})
	r.runUntil(110 * time.Hour)
	r.wantStart(late, 60*time.Hour, 61*time.Hour)
}

func TestJobsRunOnlyWhereTheOwnerAllows(t *testing.T) {
	r := newRig(t, "hybrid", agents.DefaultRules(), lease,
		[]market.Resource{{Cores: 1, Cost: 1, Users: []string{"ann"}}}, []market.Resource{{Cores: 1, Cost: 2}}, []market.Resource{{Cores: 1, Cost: 3, Shares: []string{"/data"}}})
	defer r.Close()
	submit := func(at time.Duration, user string, paths ...string) market.JobID {
		return r.submit(at, market.Job{Cores: 1, Payload: time.Second, Bid: 9, Access: &market.Access{User: user, Paths: paths}})
	}
	want := map[market.JobID]string{submit(0, "ann"): "a", submit(time.Minute, "bob"): "b", submit(2*time.Minute, "ann", "/data/x"): "c"}
	nowhere := submit(0, "ann", "/database")
	r.runUntil(time.Hour)
	for id, site := range want {
		if got := r.receipts[id].Manager.Name; got != site {
			t.Errorf("job %d ran at %s, not %s", id, got, site)
		}
	}
	if got := r.receipts[nowhere].Reason; got != "no suitable resource shares /database" {
		t.Errorf("the reason is %q", got)
	}
}

func TestJobThatWaitsForOneWorkerDoesNotCostItsUserTheirTurnOnOthers(t *testing.T) {
	for name, choosy := range map[string]market.Job{
		"share":  {Access: &market.Access{User: "ann", Paths: []string{"/data"}}},
		"memory": {Memory: 8 << 30},
	} {
		t.Run(name, func(t *testing.T) {
			rules := agents.DefaultRules()
			rules.FairTurns = 24 * time.Hour
			r := newRig(t, "hybrid", rules, lease, []market.Resource{{Cores: 1, Memory: 1 << 30}}, []market.Resource{{Cores: 1, Memory: 16 << 30, Shares: []string{"/data"}}})
			defer r.Close()
			r.submit(0, market.Job{User: "cat", Cores: 1, Memory: 8 << 30, Payload: 2 * time.Hour, Bid: 5})
			r.submitArray(time.Second, 50, market.Job{User: "bob", Cores: 1, Payload: time.Minute, Bid: 5})
			choosy.User, choosy.Cores, choosy.Payload, choosy.Bid = "ann", 1, time.Minute, 5
			r.submit(80*time.Second, choosy)
			plain := r.submit(90*time.Second, market.Job{User: "ann", Cores: 1, Payload: time.Minute, Bid: 5})
			r.runUntil(3 * time.Hour)
			r.wantStart(plain, 2*time.Minute, 125*time.Second)
		})
	}
}

func TestWideJobWaitsBehindTheNewestJobsOfUnknownLength(t *testing.T) {
	r := newRig(t, "hybrid", agents.DefaultRules(), lease, []market.Resource{{Cores: 2, Cost: 0.5}}, []market.Resource{{Cores: 2, Cost: 1}})
	defer r.Close()
	r.submit(0, market.Job{Cores: 1, Payload: 5 * time.Hour, Bid: 5})
	r.submitArray(time.Hour, 2, market.Job{Cores: 1, Payload: 45 * time.Second, Bid: 5})
	r.submit(time.Hour+10*time.Second, market.Job{Cores: 1, Payload: time.Minute, Bid: 5})
	wide := r.submit(time.Hour+20*time.Second, market.Job{Cores: 2, Payload: time.Minute, Bid: 5})
	r.submitArray(time.Hour+30*time.Second, 100, market.Job{Cores: 1, Payload: time.Minute, Bid: 5})
	r.runUntil(7 * time.Hour)
	r.wantStart(wide, time.Hour, time.Hour+2*time.Minute)
}
