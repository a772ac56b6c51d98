package sim

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
)

// cluster is a site's simulated back end. It gives each job cores by number, and alone knows how
// long the job really takes.
type cluster struct {
	run          *run
	manager      *virtual.Place
	firstMachine int
	resources    []*market.Resource
	free         []coreSet
}

func newCluster(r *run, manager *virtual.Place, firstMachine, machines int) *cluster {
	c := &cluster{run: r, manager: manager, firstMachine: firstMachine}
	for i := range machines {
		m := &r.instance.machines[firstMachine+i]
		c.resources, c.free = append(c.resources, &m.Resource), append(c.free, coreSet{{0, int32(m.Cores)}})
	}
	return c
}

// execution is a job on its cores.
type execution struct {
	cluster  *cluster
	finished agents.Finished
}

func (c *cluster) Start(contract *market.Contract) {
	r, k := c.run, slices.Index(c.resources, contract.Resource)
	job, rec := &r.instance.jobs.Jobs[contract.Job.ID-1], &r.records[contract.Job.ID-1]
	rec.machine, rec.firstSpan = int32(c.firstMachine+k), len(r.spans)
	r.spans = c.free[k].take(r.spans, int32(job.Cores))
	rec.spans = int32(len(r.spans) - rec.firstSpan)

	e := &execution{c, agents.Finished{Attempt: contract.Attempt(), Outcome: market.Completed}}
	if job.Runtime > job.Estimate {
		e.finished.Outcome = market.Killed
	}
	r.world.LastAt(r.world.Now().Add(contract.Resource.Duration(job.Used())), e)
}

// Stop is never called: in a simulation nobody cancels a job, and no lease runs out.
func (c *cluster) Stop(*market.Contract) {}

func (e *execution) Happen() {
	c := e.cluster
	rec := &c.run.records[e.finished.Attempt.Job-1]
	for _, s := range c.run.spansOf(rec) {
		c.free[int(rec.machine)-c.firstMachine].give(s)
	}
	c.run.world.Tell(c.manager, &e.finished)
}
