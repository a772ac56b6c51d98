package draw

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Steps returns the description of each task of a process, or of the one kind of job.
func Steps(w *workload.Workload) []workload.Task {
	if len(w.Tasks) == 0 {
		return []workload.Task{w.Task}
	}
	steps := slices.Clone(w.Tasks)
	for i := range steps {
		inherit(&steps[i], &w.Task)
	}
	return steps
}

func inherit(t, from *workload.Task) {
	or := func(q, fallback workload.Quantity) workload.Quantity {
		if q == nil {
			return fallback
		}
		return q
	}
	t.Runtime, t.Estimate, t.Patience = or(t.Runtime, from.Runtime), or(t.Estimate, from.Estimate), or(t.Patience, from.Patience)
	t.Cores, t.Memory, t.GPUs = or(t.Cores, from.Cores), or(t.Memory, from.Memory), or(t.GPUs, from.GPUs)
	t.Input, t.Output = or(t.Input, from.Input), or(t.Output, from.Output)
	if t.Types == nil {
		t.Types = from.Types
	}
	if !statesWorth(t) {
		t.Value, t.Budget = from.Value, from.Budget
	}
	if t.Deadline == nil && t.Slack == nil {
		t.Deadline, t.Slack = from.Deadline, from.Slack
	}
}

func statesWorth(t *workload.Task) bool { return t.Value != nil || t.Budget != nil }

// JobsVary reports whether the workload's jobs depend on the seed.
func JobsVary(w *workload.Workload) bool {
	users := 1.0
	if w.Users != nil {
		_, users = w.Users.Bounds()
	}
	return Varies(w.Jobs, w.Gap, w.TaskCount) || w.Split == workload.SplitRandomly || w.ResampleWeeks || w.Model != "" || users > 1 ||
		slices.ContainsFunc(Steps(w), func(t workload.Task) bool {
			return len(t.Types) > 1 ||
				Varies(t.Runtime, t.Estimate, t.Cores, t.Memory, t.GPUs, t.Input, t.Output, t.Value, t.Budget, t.Patience, t.Deadline, t.Slack)
		})
}

// Valued reports whether the workload says what all its jobs are worth.
func Valued(w *workload.Workload) bool {
	if t := w.Trace; t != nil && len(t.Records) > 0 && !slices.ContainsFunc(t.Records, func(r workload.Record) bool { return r.Budget == 0 }) {
		return true
	}
	return !slices.ContainsFunc(Steps(w), func(t workload.Task) bool { return !statesWorth(&t) })
}

// HasBareBids reports whether some of the workload's jobs have a bid and no value.
func HasBareBids(w *workload.Workload) bool {
	return w.Trace != nil && !statesWorth(&w.Task) && slices.ContainsFunc(w.Trace.Records, func(r workload.Record) bool { return r.Bid > 0 && r.Budget == 0 })
}

// HasProcesses reports whether the workload's arrivals are sequences of tasks.
func HasProcesses(w *workload.Workload) bool { return len(w.Tasks) > 0 || w.TaskCount != nil }
