package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Failure is something that goes wrong, once or again and again.
type Failure struct {
	Kind FailureKind
	// Where names the sites that it strikes, each on its own; for a Partition, those that are cut
	// off together; for LinkDown, the link's two nodes. Empty means all sites.
	Where []string
	// Loss and Repeat are the chances of that for each message, and Delay is added to each, under BadMessages.
	Loss, Repeat float64
	Delay        workload.Quantity

	// At is when it happens or, with an MTBF, from when it can. It lasts For, by default for ever.
	At  time.Duration
	For workload.Quantity
	// MTBF, if set, is the mean time from each recovery to the next failure. None begins after Until, if that is set.
	MTBF, Until time.Duration
}

// FailureKind is what fails, under its name in a scenario.
type FailureKind string

// The kinds of failure.
const (
	// Crash takes down all the agents at a site, and the jobs that it runs.
	Crash FailureKind = "crash"
	// Departure is a Crash before which the site's searcher leaves its overlay in good order.
	Departure FailureKind = "leave"
	// CoordinatorCrash takes down only the coordinator that serves a site, and its searcher.
	CoordinatorCrash FailureKind = "coordinator"
	LinkDown         FailureKind = "link"
	Partition        FailureKind = "partition"
	BadMessages      FailureKind = "messages"
)

// defaultLease is that of contracts in a scenario with failures.
const defaultLease = 2 * time.Minute

// trouble is one failure at one place, in its cycle of striking and ending.
type trouble struct {
	run *run
	*Failure
	apply        func(on bool)
	length, calm func() float64
	active       bool
	// since and next are when it last changed and when it next will.
	since, next market.Time
}

func (r *run) scheduleFailures() {
	in := r.instance
	for i := range in.Failures {
		f, source := &in.Failures[i], in.source.Sub("failure", i)
		add := func(place string, apply func(on bool)) {
			t := &trouble{run: r, Failure: f, apply: apply, length: source.Sub(place).Numbers("for", f.For, market.Forever.Seconds())}
			t.calm = source.Sub(place).Numbers("mtbf", workload.Exponential{Mean: f.MTBF.Seconds()}, 0)
			r.troubles = append(r.troubles, t)
			t.await(market.Time(f.At))
		}
		switch f.Kind {
		case Crash, Departure:
			for _, site := range in.numbersOf(f.Where) {
				add(in.sites[site].name, func(on bool) { r.failSite(site, on, f.Kind == Departure) })
			}
		case CoordinatorCrash:
			var groups []int
			for _, site := range in.numbersOf(f.Where) {
				if r.policy.Negotiation != nil {
					groups = append(groups, r.groupOf(site))
				}
			}
			for _, g := range slices.Compact(groups) {
				add(r.groups[g].coordinator.Agent.Name, func(on bool) { r.failGroup(&r.groups[g], on) })
			}
		case LinkDown:
			a, _ := r.transfers.network.Node(f.Where[0])
			b, _ := r.transfers.network.Node(f.Where[1])
			add("", func(on bool) { r.transfers.cut(a, b, step(on)) })
		case Partition, BadMessages:
			add("", r.interfere(f, source))
		}
	}
}

func step(on bool) int {
	if on {
		return 1
	}
	return -1
}

func (t *trouble) await(from market.Time) {
	if t.next = from.Add(market.Seconds(t.calm())); t.Until > 0 && t.next > market.Time(t.Until) {
		t.next = market.Never
	}
	t.schedule()
}

func (t *trouble) schedule() {
	if t.next < market.Time(2*workload.Horizon) {
		t.run.world.FirstAt(t.next, t)
	} else {
		t.next = market.Never
	}
}

func (t *trouble) Happen() {
	t.active, t.since = !t.active, t.run.world.Now()
	t.apply(t.active)
	switch {
	case t.active:
		t.next = t.since.Add(max(market.Seconds(t.length()), time.Nanosecond))
		t.schedule()
	case t.MTBF > 0:
		t.await(t.since)
	default:
		t.next = market.Never
	}
}

// interference changes the copies of a message, each given by its delay.
type interference struct {
	active bool
	change func(m protocols.Message, delays []time.Duration) []time.Duration
	// parted says, by site, which are cut off. It is nil but for a Partition.
	parted []bool
}

func (r *run) interfere(f *Failure, source draw.Source) (apply func(on bool)) {
	within := make([]bool, len(r.sites))
	for _, site := range r.instance.numbersOf(f.Where) {
		within[site] = true
	}
	random, delay := source.Sub("chance").Rand(), source.Numbers("delay", f.Delay, 0)
	i := &interference{change: func(m protocols.Message, delays []time.Duration) (changed []time.Duration) {
		from, to := within[r.siteOf[m.Head().Sender]], within[r.siteOf[m.Head().Receiver]]
		switch {
		case f.Kind == Partition && from != to:
			return nil
		case f.Kind == Partition || !from && !to:
			return delays
		}
		for _, d := range delays {
			if random.Float64() >= f.Loss {
				changed = append(changed, d+min(market.Seconds(delay()), workload.Horizon/100))
			}
			if random.Float64() < f.Repeat {
				changed = append(changed, d+min(market.Seconds(delay()), workload.Horizon/100))
			}
		}
		return changed
	}}
	r.interferences, r.world.Tamper = append(r.interferences, i), r.tamper
	if f.Kind != Partition {
		return func(on bool) { i.active = on }
	}
	i.parted = within
	return func(on bool) {
		i.active = on
		r.transfers.bar(r.partedFromHome)
	}
}

func (r *run) partedFromHome(e *execution) bool {
	home := r.instance.homeOf(e.job)
	return r.sites[home].outages > 0 || slices.ContainsFunc(r.interferences, func(i *interference) bool {
		return i.active && i.parted != nil && i.parted[home] != i.parted[e.cluster.site]
	})
}

var undisturbed = []time.Duration{0}

func (r *run) tamper(m protocols.Message) []time.Duration {
	delays := undisturbed
	for _, i := range r.interferences {
		if i.active {
			delays = i.change(m, delays)
		}
	}
	return delays
}

// failSite counts the outages of a site, which may overlap.
func (r *run) failSite(number int, on, gracefully bool) {
	s := &r.sites[number]
	if g := &r.groups[r.groupOf(number)]; g.coordinator != nil && g.home == number {
		if on && gracefully && g.outages == 0 {
			g.searcher.Hand(agents.Leave{})
		}
		r.failGroup(g, on)
	}
	switch s.outages += step(on); {
	case on && s.outages == 1:
		s.broker.Crash()
		s.managerPlace.Crash()
		s.cluster.crash()
	case s.outages == 0:
		r.startSite(number)
		handOver{s}.Happen()
	}
	r.transfers.bar(r.partedFromHome)
}

func (r *run) failGroup(g *group, on bool) {
	switch g.outages += step(on); {
	case on && g.outages == 1:
		_, notes := g.search.Neighbours()
		r.notesBeforeCrashes += notes
		g.coordinator.Crash()
		g.searcher.Crash()
	case g.outages == 0:
		r.startGroup(g)
	}
}

// journal stands in for an agent's durable store.
type journal map[uint64]any

func (j journal) Record(key uint64, fact any) { j[key] = fact }
func (j journal) Erase(key uint64)            { delete(j, key) }

func (j journal) Facts() (facts []any) {
	for _, key := range slices.Sorted(maps.Keys(j)) {
		facts = append(facts, j[key])
	}
	return facts
}
