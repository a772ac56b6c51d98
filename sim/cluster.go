package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// cluster is a site's simulated back end. It gives each job cores by number, moves its data, and
// alone knows how long the job really takes.
type cluster struct {
	run          *run
	site         int
	manager      *virtual.Place
	firstMachine int
	resources    []*market.Resource
	// numbers holds each resource's place in resources, and free its idle cores at that place.
	numbers map[*market.Resource]int
	free    []coreSet
	// stoppable holds the running jobs where there are failures. Otherwise none is ever stopped.
	stoppable map[market.JobID]*execution
}

func newCluster(r *run, site int, manager *virtual.Place, firstMachine int) *cluster {
	c := &cluster{run: r, site: site, manager: manager, firstMachine: firstMachine, numbers: map[*market.Resource]int{}}
	for i := range r.instance.sites[site].Resources {
		resource := r.instance.machines[firstMachine+i].Resource
		resource.Staging, c.numbers[&resource] = c.staging, i
		c.resources, c.free = append(c.resources, &resource), append(c.free, coreSet{{0, int32(resource.Cores)}})
	}
	if r.timing.Lease > 0 {
		c.stoppable = map[market.JobID]*execution{}
	}
	return c
}

func (c *cluster) staging(job *market.Job) time.Duration {
	home, t := c.run.instance.homeOf(&c.run.jobs[job.ID-1]), &c.run.transfers
	return time.Duration(market.Time(t.idleTime(home, c.site, job.Input)).Add(t.idleTime(c.site, home, job.Output)))
}

type stage uint8

const (
	fetching stage = iota
	computing
	returning
	over
)

// execution is a job on its cores, which it holds while its data moves too.
type execution struct {
	cluster  *cluster
	job      *workload.Job
	flow     *network.Flow
	stage    stage
	finished agents.Finished
}

// executions reuses those that have run to their end, once the instant is over in which their managers hear of it.
type executions struct {
	spare     spare.Stack[execution]
	retired   []*execution
	retiredAt market.Time
}

func (x *executions) retire(e *execution, now market.Time) {
	x.release(now)
	x.retired, x.retiredAt = append(x.retired, e), now
}

func (x *executions) get(now market.Time) *execution {
	x.release(now)
	return x.spare.Get()
}

func (x *executions) release(now market.Time) {
	if now > x.retiredAt {
		for _, e := range x.retired {
			x.spare.Put(e)
		}
		x.retired = x.retired[:0]
	}
}

func (c *cluster) Start(contract *market.Contract) {
	r, k := c.run, c.numbers[contract.Resource]
	job, rec := &r.jobs[contract.Job.ID-1], &r.records[contract.Job.ID-1]
	if rec.running || rec.outcome != 0 {
		r.world.Stop(r.brokenf("job %d was started while it ran elsewhere, or after its end", job.ID))
		return
	}
	r.writeOff(job, rec)
	spans, ok := c.free[k].take(r.spans, int32(job.Cores))
	if !ok {
		r.world.Stop(r.brokenf("job %d was given cores that are in use", job.ID))
		return
	}
	rec.machine, rec.firstSpan, rec.spans, r.spans = int32(c.firstMachine+k), len(r.spans), int32(len(spans)-len(r.spans)), spans
	rec.start, rec.fetched, rec.mechanism, rec.running = r.world.Now(), market.Never, contract.Mechanism, true
	r.starts, r.running = r.starts+1, r.running+1

	e := r.executions.get(r.world.Now())
	*e = execution{cluster: c, job: job, finished: agents.Finished{Attempt: contract.Attempt(), Outcome: market.Completed}}
	if job.Runtime > job.Length() {
		e.finished.Outcome = market.Killed
	}
	if c.stoppable != nil {
		c.stoppable[job.ID] = e
	}
	if e.flow = r.transfers.move(r.instance.homeOf(job), c.site, job.Input, e); e.flow == nil {
		e.Happen()
	}
}

func (c *cluster) Stop(contract *market.Contract) {
	if e := c.stoppable[contract.Job.ID]; e != nil {
		e.finished.Outcome = market.Failed
		e.end()
		c.run.world.Tell(c.manager, &e.finished)
	}
}

// crash ends every job without a word to the manager, which is down too.
func (c *cluster) crash() {
	for _, id := range slices.Sorted(maps.Keys(c.stoppable)) {
		c.stoppable[id].end()
	}
}

// Happen ends the execution's present stage.
func (e *execution) Happen() {
	c, r := e.cluster, e.cluster.run
	switch e.stage {
	case fetching:
		rec := &r.records[e.job.ID-1]
		e.stage, e.flow, rec.fetched = computing, nil, r.world.Now()
		r.world.LastAt(rec.fetched.Add(r.instance.machines[rec.machine].Duration(e.job.Used())), e)
		return
	case computing:
		if e.stage = returning; e.finished.Outcome == market.Completed && e.job.Output > 0 {
			if e.flow = r.transfers.move(c.site, r.instance.homeOf(e.job), e.job.Output, e); e.flow != nil {
				return
			}
		}
	case returning:
		e.flow = nil
	case over:
		return
	}
	e.end()
	r.world.Tell(c.manager, &e.finished)
	r.executions.retire(e, r.world.Now())
}

func (e *execution) end() {
	c, r := e.cluster, e.cluster.run
	rec := &r.records[e.job.ID-1]
	if e.stage = over; e.flow != nil {
		r.transfers.cancel(e.flow)
	}
	for _, s := range r.spansOf(rec) {
		c.free[int(rec.machine)-c.firstMachine].give(s)
	}
	rec.finish, rec.fetched, rec.running = r.world.Now(), min(rec.fetched, r.world.Now()), false
	if r.running--; c.stoppable != nil {
		delete(c.stoppable, e.job.ID)
	}
}

// waste is the work at one site that gave no result.
type waste struct {
	attempts  int
	coreHours float64
	cost      market.Money
}

// writeOff counts the job's recorded execution, if it has one, as wasted.
func (r *run) writeOff(job *workload.Job, rec *record) {
	if !rec.ran() || !r.instance.measured(int(job.ID-1)) {
		return
	}
	m, used := &r.instance.machines[rec.machine], market.CoreHours(job.Cores, rec.finish.Sub(rec.start))
	w := &r.wasted[m.site]
	w.attempts, w.coreHours, w.cost = w.attempts+1, w.coreHours+used, w.cost.Plus(m.Cost.For(used))
}
