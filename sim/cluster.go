package sim

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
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
	free         []coreSet
}

func newCluster(r *run, site int, manager *virtual.Place, firstMachine int) *cluster {
	c := &cluster{run: r, site: site, manager: manager, firstMachine: firstMachine}
	for i := range r.instance.sites[site].Resources {
		resource := r.instance.machines[firstMachine+i].Resource
		resource.Staging = c.staging
		c.resources, c.free = append(c.resources, &resource), append(c.free, coreSet{{0, int32(resource.Cores)}})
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
)

// execution is a job on its cores, which it holds while its data moves too.
type execution struct {
	cluster  *cluster
	job      *workload.Job
	stage    stage
	finished agents.Finished
}

func (c *cluster) Start(contract *market.Contract) {
	r, k := c.run, slices.Index(c.resources, contract.Resource)
	job, rec := &r.jobs[contract.Job.ID-1], &r.records[contract.Job.ID-1]
	rec.machine, rec.firstSpan = int32(c.firstMachine+k), len(r.spans)
	r.spans = c.free[k].take(r.spans, int32(job.Cores))
	rec.spans = int32(len(r.spans) - rec.firstSpan)

	e := &execution{c, job, fetching, agents.Finished{Attempt: contract.Attempt(), Outcome: market.Completed}}
	if job.Runtime > job.Estimate {
		e.finished.Outcome = market.Killed
	}
	if r.transfers.move(r.instance.homeOf(job), c.site, job.Input, e) == nil {
		e.Happen()
	}
}

// Stop is never called: in a simulation nobody cancels a job, and no lease runs out.
func (c *cluster) Stop(*market.Contract) {}

// Happen ends the execution's present stage.
func (e *execution) Happen() {
	c, r := e.cluster, e.cluster.run
	rec := &r.records[e.job.ID-1]
	k := int(rec.machine) - c.firstMachine
	switch e.stage++; e.stage - 1 {
	case fetching:
		rec.fetched = r.world.Now()
		r.world.LastAt(rec.fetched.Add(c.resources[k].Duration(e.job.Used())), e)
		return
	case computing:
		if e.finished.Outcome == market.Completed && r.transfers.move(c.site, r.instance.homeOf(e.job), e.job.Output, e) != nil {
			return
		}
	case returning:
	}
	for _, s := range r.spansOf(rec) {
		c.free[k].give(s)
	}
	r.world.Tell(c.manager, &e.finished)
}
