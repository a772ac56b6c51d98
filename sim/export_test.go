package sim

import (
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
)

// Congestion returns a function that says how much longer a job's data took than on an idle network.
func (r *Result) Congestion() func(*JobResult) time.Duration {
	net := r.instance.connect(r.instance.Network)
	idle := transfers{intact: net, nodes: r.instance.nodesIn(net)}
	return func(j *JobResult) time.Duration {
		return max(j.Fetching-idle.idleTime(j.Buyer, j.Seller, j.Input), 0) + max(j.Returning-idle.idleTime(j.Seller, j.Buyer, j.Output), 0)
	}
}

// LimitsFunds reports whether the job's user could run out of money.
func (r *Result) LimitsFunds(j *JobResult) bool {
	return r.instance.jobs.Streams[j.Stream].Workload.Funds != nil && agents.Policies[r.Summary.Policy].Payment == agents.AtMarketPrice
}
