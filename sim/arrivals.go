package sim

import (
	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// arrivals submits a stream's jobs when their time comes.
type arrivals struct {
	run  *run
	jobs []workload.Job
}

func (a *arrivals) await() {
	for len(a.jobs) > 0 && a.jobs[0].Step > 1 {
		a.jobs = a.jobs[1:]
	}
	if len(a.jobs) > 0 {
		a.run.world.FirstAt(a.jobs[0].Submitted, a)
	} else {
		a.run.streamsOpen--
	}
}

func (a *arrivals) Happen() {
	a.run.submit(&a.jobs[0])
	a.jobs = a.jobs[1:]
	a.await()
}

// submit hands a job to its broker. While the site is down, its user keeps trying.
func (r *run) submit(j *workload.Job) {
	s := &r.sites[r.instance.homeOf(j)]
	switch {
	case s.outages > 0:
		s.held = append(s.held, j)
	case r.timing.Lease > 0: // the site may crash in this very instant
		s.held = append(s.held, j)
		r.world.FirstAt(r.world.Now(), handOver{s})
	default:
		r.world.Tell(s.broker, &j.Job)
	}
}

type handOver struct{ *liveSite }

func (s handOver) Happen() {
	for s.outages == 0 && len(s.held) > 0 {
		j := s.held[0]
		s.held = s.held[1:]
		s.broker.Hand(&j.Job)
	}
}

// continueProcess submits the task that follows one that has just completed. After any other end,
// the rest of the process is given up.
func (r *run) continueProcess(ended market.JobID, outcome market.Outcome) {
	now := r.world.Now()
	for i := int(ended); i < len(r.jobs) && r.jobs[i].Step > 1; i++ {
		next := &r.jobs[i]
		if next.Submitted = now; outcome == market.Completed {
			r.submit(next)
			return
		}
		r.record(&agents.Receipt{
			Job: &next.Job, Outcome: market.Rejected, Reason: "an earlier task of its process did not complete",
			Handling: market.Handling{TakenUp: now, Answered: now},
		})
	}
}
