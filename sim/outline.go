package sim

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

// Outline is the size of a scenario, as it is drawn for its own seed.
type Outline struct {
	Sites, Resources, Cores, Jobs int
	Topology                      network.Topology
	// CoreHours is the work of all jobs. Span is the time over which they arrive, and Load the share
	// that their work is of what the grid can do in that time.
	CoreHours float64
	Span      time.Duration
	Load      float64
	// Unservable counts the jobs that no resource could run, by reason. It leaves their data aside.
	Unservable map[string]int
}

// Outline checks the scenario and draws it, without running it.
func (s *Scenario) Outline() (*Outline, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	in, err := s.draw(s.layout(), s.Seed)
	if err != nil {
		return nil, err
	}
	o := &Outline{Sites: len(in.sites), Resources: len(in.machines), Jobs: len(in.jobs.Jobs), Topology: in.topology(s.Network), Unservable: map[string]int{}}
	var lots []*market.Lot
	capacity := 0.0
	for i := range in.machines {
		m := &in.machines[i]
		lots = append(lots, &market.Lot{Resource: &m.Resource, Ask: m.UnitCost()})
		o.Cores, capacity = o.Cores+m.Cores, capacity+float64(float64(m.Cores)*m.Speed)
	}
	for i := range in.jobs.Jobs {
		claim := market.Claim{Job: &in.jobs.Jobs[i].Job, Bid: in.jobs.Jobs[i].Bid}
		if !slices.ContainsFunc(lots, func(l *market.Lot) bool { return l.Serves(&claim) }) {
			o.Unservable[market.WhyUnserved(claim.Job, claim.Bid, slices.Values(lots))]++
		}
	}
	if o.CoreHours, o.Span = in.jobs.Offered(); o.Span > 0 {
		o.Load = o.CoreHours / (capacity * o.Span.Hours())
	}
	return o, nil
}
