package jail

import (
	"os"
	"slices"
	"time"
)

// A Process is one job, with all the processes that it starts. It is safe for concurrent use.
type Process struct {
	warden         *Warden
	job            uint64
	stdout, stderr string
	done           chan struct{}
	exit           Exit
}

// Start runs a job. It does not block; [Process.Wait] tells of a failure to start.
func (w *Warden) Start(spec Spec) *Process {
	p := &Process{warden: w, stdout: spec.Stdout, stderr: spec.Stderr, done: make(chan struct{})}
	// The order is encoded after Start returns.
	spec.Args, spec.Env = slices.Clone(spec.Args), slices.Clone(spec.Env)
	spec.Writable, spec.Devices = slices.Clone(spec.Writable), slices.Clone(spec.Devices)
	leaseEnd := forever
	if spec.Lease != 0 {
		leaseEnd = leaseEndIn(spec.Lease)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		p.finish(Exit{Code: codeCannotRun, Fault: true, Problem: "could not start: the worker no longer runs jobs"})
		return p
	}
	w.lastJob++
	p.job = w.lastJob
	w.running[p.job] = p
	w.queue = append(w.queue, order{Verb: startJob, Job: p.job, Spec: &spec, LeaseEnd: leaseEnd})
	w.queued.Signal()
	return p
}

// Wait returns when none of the job's processes is left and all its output is in the files.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Stop sends SIGTERM to all the job's processes, and SIGKILL two seconds later. A job whose lease has run
// out may not run again, so it is killed at once. Stop does not block.
func (p *Process) Stop() {
	p.warden.send(order{Verb: stopJob, Job: p.job})
}

// Extend lets the job run for lease from now, and resumes it if it was suspended. A lease that is not
// positive has run out already. Extend does not block.
func (p *Process) Extend(lease time.Duration) {
	p.warden.send(order{Verb: extendLease, Job: p.job, LeaseEnd: leaseEndIn(lease)})
}

func (p *Process) finish(exit Exit) {
	p.exit = exit
	close(p.done)
}

// lost is the exit of a job that the warden never reported.
func (p *Process) lost(problem string) Exit {
	return Exit{Code: codeKilled, Problem: problem, Fault: true, StdoutBytes: sizeOf(p.stdout), StderrBytes: sizeOf(p.stderr)}
}

func sizeOf(file string) int64 {
	info, err := os.Stat(file)
	if err != nil {
		return 0
	}
	return info.Size()
}
