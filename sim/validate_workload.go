package sim

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// maxTasks is the most tasks in one process.
const maxTasks = 1_000_000

var splits = []workload.Split{"", workload.SplitByUser, workload.SplitByPartition, workload.SplitRandomly, workload.SplitCopy}

func (v *validator) workload(key string, w *workload.Workload, l *layout) {
	v.known(key+".at", w.At, l)
	v.require(w.Start >= 0 && w.Start <= workload.Horizon, key+".start", "must be between 0 and 100 years")
	v.require(w.Retries == nil || *w.Retries >= 0 && *w.Retries <= workload.MaxRetries, key+".retries", "must be between 0 and %d", workload.MaxRetries)
	if f := w.Funds; f != nil {
		v.between(key+".funds", workload.Constant(f.Initial), 0, 1e12)
		v.between(key+".allowance", workload.Constant(f.Allowance), 0, 1e12)
		v.require(f.Allowance == 0 || f.Period >= time.Second, key+".allowance", "needs a period of at least a second")
	}
	v.task(key, &w.Task)
	for i := range w.Tasks {
		v.task(fmt.Sprintf("%s.tasks.%d", key, i), &w.Tasks[i])
	}
	if w.Trace != nil {
		v.trace(key, w, len(l.sitesOf(w)))
	} else {
		v.generated(key, w)
	}
}

func (v *validator) task(key string, t *workload.Task) {
	horizon := workload.Horizon.Seconds()
	v.between(key+".runtime", t.Runtime, 0, horizon)
	v.between(key+".estimate", t.Estimate, 0, horizon)
	v.whole(key+".cores", t.Cores, 1, MaxCores)
	v.whole(key+".gpus", t.GPUs, 0, MaxCores)
	v.between(key+".memory", t.Memory, 0, 1e15)
	v.between(key+".input", t.Input, 0, 1e15)
	v.between(key+".output", t.Output, 0, 1e15)
	v.require(t.Value == nil || t.Budget == nil, key+".budget", "give either value or budget, not both")
	v.between(key+".value", t.Value, 0, 1e12)
	v.between(key+".budget", t.Budget, 0, 1e12)
	v.between(key+".patience", t.Patience, 0, horizon)
	v.require(t.Deadline == nil || t.Slack == nil, key+".slack", "give either deadline or slack, not both")
	v.between(key+".deadline", t.Deadline, 0, horizon)
	v.between(key+".slack", t.Slack, 0, 1e9)
}

func (v *validator) generated(key string, w *workload.Workload) {
	v.require(w.Jobs != nil, key, "a workload needs either a trace or a number of jobs")
	v.require(w.Model == "" || w.Model == workload.Lublin, key+".model", "unknown model %q; choose %s", w.Model, workload.Lublin)
	v.require(w.Gap != nil || w.Model != "", key, "generated jobs need a gap, such as exponential(10s)")
	v.require(w.Model != "" || !slices.ContainsFunc(draw.Steps(w), func(t workload.Task) bool { return t.Runtime == nil }),
		key, "generated jobs need a runtime, such as uniform(1m, 1h)")
	v.require(w.MachineSize == 0 || w.Model != "", key+".machine_size", "applies only to a model")
	v.require(w.MachineSize >= 0 && w.MachineSize <= MaxCores, key+".machine_size", "must be between 1 and %d", MaxCores)
	v.require(w.Split == "", key+".split", "only a trace can be split; each site generates jobs of its own")
	v.require(w.Window == nil, key+".window", "only a trace can be cut to a window")
	v.require(!w.ResampleWeeks, key+".resample", "only a trace can be resampled")
	v.require(w.TaskCount == nil || len(w.Tasks) == 0, key+".tasks", "give either a number of tasks or a list of them")
	v.whole(key+".jobs", w.Jobs, 0, math.Inf(1))
	v.whole(key+".tasks", w.TaskCount, 1, maxTasks)
	v.whole(key+".users", w.Users, 1, 1e9)
	v.between(key+".gap", w.Gap, 0, workload.Horizon.Seconds())
}

func (v *validator) trace(key string, w *workload.Workload, sites int) {
	for _, own := range []struct {
		key   string
		given bool
	}{
		{"jobs", w.Jobs != nil}, {"gap", w.Gap != nil}, {"runtime", w.Runtime != nil}, {"estimate", w.Estimate != nil}, {"cores", w.Cores != nil},
		{"users", w.Users != nil}, {"model", w.Model != ""}, {"machine_size", w.MachineSize != 0}, {"tasks", draw.HasProcesses(w)},
	} {
		v.require(!own.given, key+"."+own.key, "applies only to generated jobs; a trace brings its own")
	}
	v.require(w.Split != "" || sites <= 1, key, "a trace at %d sites needs a split: user, partition, random or copy; or name one site in at", sites)
	v.require(slices.Contains(splits, w.Split), key+".split", "unknown split %q; choose from user, partition, random, copy", w.Split)
	v.require(w.Window == nil || w.Window.From >= 0 && w.Window.From < w.Window.To, key+".window", "must start at 0s or later, and before its end")
	if v.records(key+".trace", w.Trace.Records); v.err != nil || len(w.Trace.Records) == 0 {
		return
	}
	all := w.Trace.Records
	used, _ := draw.Windowed(w)
	v.require(len(used) > 0, key+".window", "holds none of the trace's jobs, which arrive over %.1f days", all[len(all)-1].Submit.Sub(all[0].Submit).Hours()/24)
	v.require(!w.ResampleWeeks || draw.WholeWeeks(w) >= 2, key+".resample", "needs at least two whole weeks of jobs")
	v.require(sites == 1 || w.Split != workload.SplitByUser || slices.ContainsFunc(all, func(r workload.Record) bool { return r.User != "" }),
		key+".split", "the trace names no users")
	v.require(sites == 1 || w.Split != workload.SplitByPartition || slices.ContainsFunc(all, func(r workload.Record) bool { return r.Partition != "" }),
		key+".split", "the trace names no partitions")
}

// records holds a trace that was built in Go to the rules that one from a file keeps.
func (v *validator) records(key string, records []workload.Record) {
	var last market.Time
	for i := 0; i < len(records) && v.err == nil; i++ {
		r := &records[i]
		switch {
		case r.Cores < 1:
			v.require(false, key, "record %d needs at least one core", i)
		case r.Submit < 0 || min(r.Runtime, r.Estimate, r.Deadline) < 0 || r.Memory < 0 || r.GPUs < 0 || r.Budget < 0 || !(r.Bid >= 0 && r.Bid <= math.MaxFloat64):
			v.require(false, key, "record %d has a number that is negative or not finite", i)
		case r.Runtime > workload.Horizon:
			v.require(false, key, "record %d runs for more than 100 years", i)
		case r.Submit < last:
			v.require(false, key, "record %d is submitted before record %d; sort them by Submit", i, i-1)
		}
		last = r.Submit
	}
}
