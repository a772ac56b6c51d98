package sim_test

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

func replayOf(records ...workload.Record) *sim.Scenario {
	s := sim.NewScenario()
	s.Sites = []sim.Site{{Name: "lab", Resources: []sim.Resource{{Cores: workload.Constant(4)}}}}
	s.Workloads = []workload.Workload{{Trace: &workload.Trace{Records: records}}}
	return s
}

func TestFaultyRecordsAreRefused(t *testing.T) {
	first := workload.Record{Submit: 5, Runtime: time.Minute, Cores: 1}
	for _, c := range []struct {
		record workload.Record
		want   string
	}{
		{workload.Record{Submit: 5}, "needs at least one core"},
		{workload.Record{Submit: 4, Cores: 1}, "is submitted before record 0"},
		{workload.Record{Submit: 5, Cores: 1, Runtime: -1}, "has a number that is negative"},
		{workload.Record{Submit: 5, Cores: 1, Bid: market.Rate(math.NaN())}, "has a number that is negative or not finite"},
		{workload.Record{Submit: 5, Cores: 1, Runtime: math.MaxInt64}, "runs for more than 100 years"},
	} {
		err := replayOf(first, c.record).Validate()
		if !errors.Is(err, sim.ErrInvalid) || !strings.Contains(err.Error(), "workloads.0.trace: record 1 "+c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestRecordsBuiltInGoKeepTheirWorth(t *testing.T) {
	budget := run(t, replayOf(workload.Record{Runtime: time.Hour, Cores: 1, Budget: 5 * market.Credit})).Summary
	if budget.Welfare == nil || *budget.Welfare != 5 {
		t.Errorf("a budget of 5 gave %+v", budget)
	}
	if bid := run(t, replayOf(workload.Record{Runtime: time.Hour, Cores: 1, Bid: 5})).Summary; !bid.BareBids || bid.Welfare != nil {
		t.Errorf("a bid alone gave %+v", bid)
	}
}

func TestAMissingTraceIsErrNotExist(t *testing.T) {
	if _, err := sim.ReadTrace(filepath.Join(t.TempDir(), "none.swf")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
