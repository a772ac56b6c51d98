package worker

// One attempt, from its order to its result.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// pathOf names a file of an attempt that its process cannot reach, such as its stdout.
func (w *worker) pathOf(a market.Attempt, what string) string {
	return filepath.Join(w.scratch, fmt.Sprintf("%d.%d.%s", a.Job, a.Number, what))
}

// ending is how an attempt ended.
type ending struct {
	outcome market.Outcome
	output  *work.Output
}

// lost is an ending by the worker's fault, which is not charged and may be retried.
func lost(cause error) ending { return ending{market.Lost, &work.Output{Problem: cause.Error()}} }

// longestProblem keeps the names that a job chose from making its result too large to send.
const longestProblem = 1000

// perform sees the attempt through, reports its end and tidies up.
func (r *run) perform() {
	end := r.carryOut()
	if problem := end.output.Problem; len(problem) > longestProblem {
		end.output.Problem = strings.ToValidUTF8(problem[:longestProblem], "") + "…"
	}
	if end.outcome == market.Lost && r.staging.Err() == nil {
		end.output.Fault = !end.output.Withdrawn
		r.Logger.Warn().Str("cause", end.output.Problem).Msg("a job was handed back")
	}
	r.runs.release(r)
	r.halt(nil)
	if r.slurm != nil {
		end.output.Queued = true
		r.slurm.Cancel()
		r.slurm.post.Clear()
	}
	reused := r.berth != nil && r.slurm == nil && r.berths.reuse(r.berth)
	r.report(end, time.Since(r.started))
	if r.berth != nil && !reused {
		r.berth.remove()
	}
	if len(end.output.Parts) > 0 || end.output.ExitCode == nil {
		os.Remove(r.pathOf(r.attempt, work.Stdout))
		os.Remove(r.pathOf(r.attempt, work.Stderr))
	}
}

// report has only the time charged for which the attempt's process ran.
func (r *run) report(end ending, took time.Duration) {
	r.manager.Tell(&agents.Finished{Attempt: r.attempt, Outcome: end.outcome, Output: end.output, Suspended: took - market.Seconds(end.output.Usage.Seconds)})
}

// plan is what it takes to run a staged attempt and to collect its results. Its fields are exported for gob.
type plan struct {
	Spec    jail.Spec
	Staged  bundle.Listing
	Outputs []string
}

// prepare returns a plan, or else the attempt's ending.
func (r *run) prepare() (*plan, ending) {
	if p := r.inherited; p != nil {
		r.berth = berthAt(p.Spec.Folder, 0)
		return p, ending{}
	}
	order, err := r.order()
	if err != nil {
		return nil, r.unfinished(err)
	}
	defer r.orders.release(order)
	if r.slurm != nil { // where a later life can tell whose it is
		r.berth, err = makeBerth(r.pathOf(r.attempt, "work"), order.First)
	} else {
		r.berth, err = r.berths.take(r.scratch, order.First)
	}
	if err != nil {
		return nil, lost(err)
	}
	staged, err := r.stage(order)
	switch {
	case errors.Is(err, errUnfetched):
		return nil, r.unfinished(err)
	case isDiskTrouble(err):
		return nil, lost(err)
	case err != nil:
		return nil, ending{market.Killed, &work.Output{Problem: "its inputs could not be unpacked: " + err.Error()}}
	}
	return &plan{r.spec(&order.Order), staged, order.Submission.Outputs}, ending{}
}

func (r *run) carryOut() ending {
	p, failure := r.prepare()
	if p == nil {
		return failure
	}
	execute := r.runHere
	if r.slurm != nil {
		execute = r.runInSlurm
	}
	exit, err := execute(p)
	if err != nil {
		return r.unfinished(err)
	}
	switch parting := errors.Is(context.Cause(r.staging), errParting); {
	case parting:
		return lost(errParting)
	case exit.Fault || exit.NotFound() && filepath.IsAbs(p.Spec.Program): // it was there where the job was submitted
		return lost(errors.New(exit.Problem))
	}
	end := ending{market.Completed, &work.Output{ExitCode: &exit.Code, Problem: exit.Problem, Usage: portal.Usage{
		Seconds: exit.Ran.Seconds(), CPUSeconds: exit.CPU.Seconds(), PeakMemory: exit.PeakMemory,
	}}}
	if exit.Exceeded != jail.NoLimit {
		end.outcome = market.Killed
	} else if r.staging.Err() != nil {
		end.outcome = market.Cancelled
	}
	if err := r.collect(end.output, exit.Exit, p.Staged, p.Outputs); err != nil {
		return lost(fmt.Errorf("its results could not be handed in: %w", err))
	}
	return end
}

// unfinished is the ending of an attempt that was stopped, or failed for that cause, with no exit to show.
func (r *run) unfinished(cause error) ending {
	if errors.Is(context.Cause(r.staging), errStopped) {
		return ending{market.Cancelled, &work.Output{}}
	}
	end := lost(cmp.Or(context.Cause(r.staging), cause))
	_, end.output.Withdrawn = errors.AsType[withdrawnError](cause)
	return end
}

func (r *run) spec(order *work.Order) jail.Spec {
	s, temp := &order.Submission, r.berth.temp
	devices := make([]string, len(r.devices))
	for i, device := range r.devices {
		devices[i] = strconv.Itoa(device)
	}
	// Of two values for a name the last counts, so a user can change the first few and not the rest.
	env := append([]string{
		"PATH=" + work.PathFor(s.Command[0]), "HOME=" + temp, "TMPDIR=" + temp, "LANG=C.UTF-8", "OMP_NUM_THREADS=" + strconv.Itoa(s.Cores),
		"PYTHONUNBUFFERED=1", // or what Python prints cannot be followed, and is lost at a limit
	}, s.Env...)
	env = append(env, "GRIDMARKET_JOB="+order.Job, "GRIDMARKET_TASK="+strconv.Itoa(order.Number(r.attempt.Job)), "CUDA_VISIBLE_DEVICES="+strings.Join(devices, ","))
	return jail.Spec{
		Program: s.Command[0], Args: s.Command[1:], Env: env, Folder: r.berth.work, Writable: []string{temp}, Devices: r.devices,
		Stdout: r.pathOf(r.attempt, work.Stdout), Stderr: r.pathOf(r.attempt, work.Stderr),
		Time: market.Seconds(s.Seconds), Memory: cmp.Or(s.Memory, r.Offer.Memory), Output: r.Offer.MostOutput, Disk: r.Offer.MostDisk,
	}
}
