package worker

// One attempt, from its order to its result.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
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
	return w.path(scratch, fmt.Sprintf("%d.%d.%s", a.Job, a.Number, what))
}

// ending is how an attempt ended.
type ending struct {
	outcome market.Outcome
	output  *work.Output
}

// lost is an ending by the worker's fault, which is not charged and may be retried.
func lost(cause error) ending { return ending{market.Lost, &work.Output{Problem: cause.Error()}} }

func (r *run) see() {
	started := time.Now()
	end := r.carryOut()
	if end.outcome == market.Lost && r.staging.Err() == nil {
		r.Logger.Warn().Str("cause", end.output.Problem).Msg("a job was handed back")
	}
	r.runs.release(r)
	r.halt(nil)
	reused := r.berth != nil && r.berths.reuse(r.berth)
	r.report(end, time.Since(started))
	if r.berth != nil && !reused {
		r.berth.remove()
	}
	if len(end.output.Parts) > 0 || end.outcome == market.Lost {
		os.Remove(r.pathOf(r.attempt, work.Stdout))
		os.Remove(r.pathOf(r.attempt, work.Stderr))
	}
}

// report has only the time charged for which the attempt's process ran.
func (r *run) report(end ending, took time.Duration) {
	r.manager.Tell(&agents.Finished{Attempt: r.attempt, Outcome: end.outcome, Output: end.output, Suspended: took - market.Seconds(end.output.Usage.Seconds)})
}

func (r *run) carryOut() ending {
	order, err := r.order()
	if err != nil {
		return r.unstarted(err)
	}
	if r.berth, err = r.berths.take(r.path(scratch), order.First); err != nil {
		r.orders.release(order)
		return lost(err)
	}
	staged, err := r.stage(order)
	if r.orders.release(order); err != nil && !isDiskTrouble(err) {
		return ending{market.Killed, &work.Output{Problem: "its inputs could not be unpacked: " + err.Error()}}
	} else if err != nil {
		return lost(err)
	}
	launched := time.Now()
	process := r.launch(r.spec(&order.Order))
	if process == nil {
		return r.unstarted(nil)
	}
	exit := process.Wait()
	switch parting := errors.Is(context.Cause(r.staging), errParting); {
	case parting:
		return lost(errParting)
	case exit.Fault:
		return lost(errors.New(exit.Problem))
	}
	end := ending{market.Completed, &work.Output{ExitCode: &exit.Code, Problem: exit.Problem, Usage: portal.Usage{
		Seconds: (time.Since(launched) - exit.Paused).Seconds(), CPUSeconds: exit.CPU.Seconds(), PeakMemory: exit.PeakMemory,
	}}}
	if exit.Exceeded != jail.NoLimit {
		end.outcome = market.Killed
	} else if r.staging.Err() != nil {
		end.outcome = market.Cancelled
	}
	if err := r.collect(end.output, exit, staged, order.Submission.Outputs); err != nil {
		return lost(fmt.Errorf("its results could not be handed in: %w", err))
	}
	return end
}

// unstarted is the ending of an attempt that was stopped, or failed for that cause, before its process.
func (r *run) unstarted(cause error) ending {
	if errors.Is(context.Cause(r.staging), errStopped) {
		return ending{market.Cancelled, &work.Output{}}
	}
	return lost(cmp.Or(context.Cause(r.staging), cause))
}

func isDiskTrouble(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && errno != syscall.ENAMETOOLONG
}

func (r *run) stage(o *order) (bundle.Listing, error) {
	if !o.HasInputs {
		return nil, nil
	}
	archive, err := os.Open(o.inputs)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	return bundle.Unpack(archive, r.berth.work, bundle.Options{MaxBytes: work.MostBytes, MaxFiles: work.MostFiles})
}

func (r *run) spec(order *work.Order) jail.Spec {
	s, temp := &order.Submission, r.berth.temp
	devices := make([]string, len(r.devices))
	for i, device := range r.devices {
		devices[i] = strconv.Itoa(device)
	}
	// Of two values for a name the last counts, so a user can change the first few and not the rest.
	env := append([]string{"PATH=" + work.PathFor(s.Command[0]), "HOME=" + temp, "TMPDIR=" + temp, "LANG=C.UTF-8", "OMP_NUM_THREADS=" + strconv.Itoa(s.Cores)}, s.Env...)
	env = append(env, "GRIDMARKET_JOB="+order.Job, "GRIDMARKET_TASK="+strconv.Itoa(order.Number(r.attempt.Job)), "CUDA_VISIBLE_DEVICES="+strings.Join(devices, ","))
	return jail.Spec{
		Program: s.Command[0], Args: s.Command[1:], Env: env, Folder: r.berth.work, Writable: []string{temp}, Devices: r.devices,
		Stdout: r.pathOf(r.attempt, work.Stdout), Stderr: r.pathOf(r.attempt, work.Stderr),
		Time: market.Seconds(s.Seconds), Memory: cmp.Or(s.Memory, r.Offer.Memory), Output: r.Offer.MostOutput, Disk: r.Offer.MostDisk,
	}
}
