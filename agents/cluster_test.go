package agents_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
)

// crowded is a cluster of which other users leave three cores, with one place in its queue, for a day.
type crowded struct {
	*backend
	resource *market.Resource
}

func (c crowded) Wait(*market.Job) time.Duration { return 24 * time.Hour }

func (c crowded) Survey() (*market.Cluster, market.Room) {
	left := 3 - (c.resource.Cores - c.free[c.resource].Cores)
	return c.resource.Cluster, market.Room{Shared: true, Cores: max(left, 0), Widest: market.Capacity{Cores: max(left, 0)}, Queue: left >= 0}
}

func cheapCluster(cores int) []market.Resource {
	return []market.Resource{{Cores: cores, Cost: 1, Cluster: &market.Cluster{Nodes: []market.Capacity{{Cores: 4}}}}}
}

func TestABurstFillsAClusterThenADesktopThenItsQueue(t *testing.T) {
	for _, policy := range []string{"hybrid", "tender", "auction"} {
		for jobs, want := range map[int]string{3: "aaa", 5: "aaabb", 20: "aaaabb"} {
			r := newRig(t, policy, agents.DefaultRules(), lease, cheapCluster(100), []market.Resource{{Cores: 2, Cost: 2}})
			r.submitArray(time.Second, jobs, market.Job{Cores: 1, Payload: time.Hour, Bid: 5})
			r.runUntil(10 * time.Hour)
			var first []string
			for _, receipt := range r.receipts {
				if time.Duration(receipt.Start) < time.Hour {
					first = append(first, receipt.Manager.Name)
				}
			}
			if slices.Sort(first); strings.Join(first, "") != want {
				t.Errorf("%s: of %d jobs, the first went to %v, want %s", policy, jobs, first, want)
			}
			r.Close()
		}
	}
}

func TestAClusterQuotesTheWaitForItsOtherUsers(t *testing.T) {
	r := newRig(t, "backfill", agents.DefaultRules(), lease, cheapCluster(4), []market.Resource{{Cores: 4, Cost: 2}})
	defer r.Close()
	// By its own jobs alone the cluster would be free first.
	r.submit(time.Second, market.Job{Cores: 3, Estimate: time.Hour, Bid: 5})
	r.submit(time.Minute, market.Job{Cores: 3, Estimate: 2 * time.Hour, Bid: 5})
	r.submit(2*time.Minute, market.Job{Cores: 4, Estimate: time.Hour, Bid: 5})
	r.submit(3*time.Minute, market.Job{Cores: 1, Estimate: time.Minute, Bid: 5})
	r.runUntil(10 * time.Hour)
	i := slices.IndexFunc(r.said, func(line string) bool {
		return strings.Contains(line, " request: ") && strings.Contains(line, "reserve")
	})
	if i < 0 || !strings.Contains(r.said[i], "coordinator>b") {
		t.Errorf("the wide job should have had its reservation at b:\n%s", strings.Join(r.said[:min(80, len(r.said))], "\n"))
	}
}
