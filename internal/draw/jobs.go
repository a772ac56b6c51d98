package draw

// The making of one stream's jobs.

import (
	"cmp"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// unvalued is the bid of a job that is still to get the equal budget.
const unvalued market.Rate = -1

// taskCounts draws the number of jobs in each arrival.
func (s *Stream) taskCounts() func() int {
	return s.Source.Wholes("tasks", s.Workload.TaskCount, max(len(s.Workload.Tasks), 1))
}

func (s *Stream) generate(jobs []workload.Job) {
	w := s.Workload
	gap, tasks, user := s.Source.Numbers("gap", w.Gap, 0), s.taskCounts(), s.users()
	if w.Gap == nil {
		gap = lublinGaps(s.Source.Sub("gap").Rand())
	}
	var describers []func(*workload.Job)
	for i, task := range Steps(w) {
		source := s.Source
		if i > 0 {
			source = source.Sub("task", i)
		}
		size, rest := s.sizer(&task, source), describer(&task, source)
		describers = append(describers, func(j *workload.Job) { size(j); rest(j) })
	}
	var now market.Time
	for len(jobs) > 0 {
		n, owner := tasks(), user()
		now = now.Add(market.Seconds(gap()))
		for step := range n {
			j := &jobs[step]
			if j.Submitted, j.User = now, owner; HasProcesses(w) {
				j.Step = int32(step + 1)
			}
			describers[min(step, len(describers)-1)](j)
		}
		jobs = jobs[n:]
	}
}

func (s *Stream) users() func() string {
	count := s.Source.Wholes("users", s.Workload.Users, 1)()
	if count == 1 {
		return func() string { return "" }
	}
	pick := s.Source.Wholes("user", workload.Uniform{Low: 1, High: float64(count)}, 1)
	return func() string { return strconv.Itoa(pick()) }
}

// sizer returns a function that gives a job what a trace's record would.
func (s *Stream) sizer(t *workload.Task, source Source) func(*workload.Job) {
	cores, estimate := source.Wholes("cores", t.Cores, 1), source.Numbers("estimate", t.Estimate, 0)
	stated := source.Numbers("runtime", t.Runtime, 0)
	runtime := func(int) float64 { return stated() }
	if s.Workload.Model == workload.Lublin && t.Cores == nil {
		cores = lublinWidths(source.Sub("cores").Rand(), cmp.Or(s.Workload.MachineSize, s.Site.Widest))
	}
	if t.Runtime == nil {
		random := source.Sub("runtime").Rand()
		runtime = func(cores int) float64 { return lublinRuntime(random, cores) }
	}
	return func(j *workload.Job) {
		j.Cores = cores()
		j.Runtime = market.Seconds(runtime(j.Cores))
		if j.Estimate = j.Runtime; t.Estimate != nil {
			j.Estimate = market.Seconds(estimate())
		}
		j.Estimate, j.Bid = max(j.Estimate, time.Nanosecond), unvalued
	}
}

func (s *Stream) replay(jobs []workload.Job) {
	describe := describer(&s.Workload.Task, s.Source)
	for i, r := range s.Records {
		j := &jobs[i]
		j.Submitted, j.Runtime, j.Estimate, j.Deadline = r.Submit-s.origin, r.Runtime, r.Estimate, r.Deadline
		j.Cores, j.Memory, j.GPUs, j.Type, j.User = r.Cores, r.Memory, r.GPUs, r.Type, r.User
		switch {
		case r.Budget > 0:
			setBudget(j, r.Budget)
		case r.Bid > 0:
			j.Value, j.Bid = workload.Uncapped, r.Bid
		default:
			j.Bid = unvalued
		}
		describe(j)
	}
}

// describer returns a function that adds to a job what the task states beyond its size.
func describer(t *workload.Task, source Source) func(*workload.Job) {
	var setters []func(*workload.Job)
	set := func(name string, q workload.Quantity, apply func(*workload.Job, float64)) {
		if q != nil {
			draw := source.Numbers(name, q, 0)
			setters = append(setters, func(j *workload.Job) { apply(j, draw()) })
		}
	}
	// For a job's durations zero means none.
	some := func(seconds float64) time.Duration { return max(market.Seconds(seconds), time.Nanosecond) }
	bytes := func(x float64) int64 { return int64(min(x, maxWhole)) }
	set("memory", t.Memory, func(j *workload.Job, x float64) { j.Memory = bytes(x) })
	set("input", t.Input, func(j *workload.Job, x float64) { j.Input = bytes(x) })
	set("output", t.Output, func(j *workload.Job, x float64) { j.Output = bytes(x) })
	set("patience", t.Patience, func(j *workload.Job, x float64) { j.Patience = some(x) })
	set("deadline", t.Deadline, func(j *workload.Job, x float64) { j.Deadline = some(x) })
	set("slack", t.Slack, func(j *workload.Job, x float64) { j.Deadline = some(x * cmp.Or(j.Estimate, j.Runtime).Seconds()) })
	set("value", t.Value, func(j *workload.Job, x float64) { j.Bid, j.Value = market.Rate(x), market.Rate(x).For(work(j)) })
	set("budget", t.Budget, func(j *workload.Job, x float64) { setBudget(j, market.Credits(x)) })
	if t.GPUs != nil {
		gpus := source.Wholes("gpus", t.GPUs, 0)
		setters = append(setters, func(j *workload.Job) { j.GPUs = gpus() })
	}
	if t.Types != nil {
		types := source.Labels("type", t.Types)
		setters = append(setters, func(j *workload.Job) { j.Type = types() })
	}
	return func(j *workload.Job) {
		for _, set := range setters {
			set(j)
		}
	}
}

// work is the core-hours that a job is valued by. With no estimate, the market's guess of an hour could leave it worth less than it costs.
func work(j *workload.Job) float64 { return market.CoreHours(j.Cores, cmp.Or(j.Estimate, j.Runtime)) }

func setBudget(j *workload.Job, budget market.Money) {
	j.Value = budget
	j.Bid = j.TruthfulBid()
}
