package slurm

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Config is what a queue works with.
type Config struct {
	Client
	// Prefix starts the names of all its jobs in Slurm. It cancels any other job of this user's that has it.
	Prefix string
	// Period is the time between two polls.
	Period time.Duration
	// MostWaiting is how many jobs it has room for beyond those that can start at once.
	MostWaiting int
	// Changed is called when the room, the limits or the trouble may have. It must not block.
	Changed func()
}

// Queue keeps a set of jobs in Slurm. It runs one command at a time, so a poll sees every submission
// before it. It is safe for concurrent use.
type Queue struct {
	Config
	wake chan struct{}

	mu       sync.Mutex
	jobs     []*Job // oldest first
	unwanted []string
	refusals []refusal
	// partition and loads are from the last poll that was answered, at that time.
	partition partition
	loads     []load
	seen      time.Time
	polled    bool
	trouble   error
}

// NewQueue returns a queue that is yet to [Queue.Run]. Before that, track the jobs of an earlier life that are still wanted.
func NewQueue(config Config) *Queue { return &Queue{Config: config, wake: make(chan struct{}, 1)} }

func (q *Queue) change(edit func()) {
	q.mu.Lock()
	edit()
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
	q.Changed()
}

// Run returns when ctx ends, and leaves the jobs as they are.
func (q *Queue) Run(ctx context.Context) {
	for ctx.Err() == nil {
		answering := q.poll(ctx) == nil
		period, cancel := context.WithTimeout(ctx, q.Period)
		for answering && period.Err() == nil {
			select {
			case <-period.Done():
			case <-q.wake:
				answering = q.cancelUnwanted(ctx) == nil && q.submitNext(ctx) == nil
			}
		}
		<-period.Done()
		cancel()
	}
}

// Sweep cancels every job with the prefix that is not tracked. Call it after Run has returned.
func (q *Queue) Sweep(ctx context.Context) error {
	if err := q.poll(ctx); err != nil {
		return err
	}
	return q.cancelUnwanted(ctx)
}

// poll asks for the nodes last, so that a job that starts meanwhile is counted twice and not missed.
func (q *Queue) poll(ctx context.Context) error {
	var loads []load
	var p partition
	records, err := q.readRecords(ctx, q.Prefix)
	if err == nil {
		loads, err = q.readLoads(ctx)
	}
	if err == nil {
		p, err = q.readPartition(ctx)
	}
	q.change(func() {
		if q.trouble = err; err != nil {
			return
		}
		q.partition, q.loads, q.seen, q.polled, q.unwanted = p, loads, time.Now(), true, nil
		for _, j := range q.jobs {
			j.learn(records[j.Name])
			delete(records, j.Name)
		}
		for _, strays := range records {
			for _, r := range slices.DeleteFunc(strays, func(r Record) bool { return r.ended() || r.State == "COMPLETING" }) {
				q.unwanted = append(q.unwanted, r.ID)
			}
		}
	})
	return err
}

func (q *Queue) cancelUnwanted(ctx context.Context) (err error) {
	q.mu.Lock()
	ids := q.unwanted
	q.unwanted = nil // the next poll finds those that are left
	q.mu.Unlock()
	if len(ids) > 0 {
		_, err = q.run(ctx, "", "scancel", append([]string{"--quiet"}, ids...)...)
	}
	return err
}

// submitNext returns an error if Slurm should be left alone until the next poll.
func (q *Queue) submitNext(ctx context.Context) error {
	q.mu.Lock()
	i := slices.IndexFunc(q.jobs, (*Job).awaitsSubmission)
	if i < 0 || q.congested() {
		q.mu.Unlock()
		return nil
	}
	j := q.jobs[i]
	named, maxTime, log, command := Request{q.Prefix + j.Name, j.Needs, j.Length}, q.partition.maxTime, j.log, j.command
	q.mu.Unlock()
	id, err := q.submit(ctx, named, maxTime, log, command)
	q.change(func() {
		if j.record.ID, j.failure = id, err; err != nil {
			j.doubts = 2 // a controller that wakes may answer a poll before it reads the submission
		} else if !slices.Contains(q.jobs, j) {
			q.unwanted = append(q.unwanted, id)
		}
	})
	if Passing(err) {
		return err
	}
	return nil
}

// congested keeps few jobs pending even where the room was an illusion, as under a limit on each user's jobs.
// While they do start, the number on their way can double.
func (q *Queue) congested() bool {
	var started, sent, blocked int
	for _, j := range q.jobs {
		switch {
		case j.started || j.record.Node != "":
			started++
		case j.record.blocked():
			blocked++
		case j.record.ID != "":
			sent++
		}
	}
	most := max(q.MostWaiting, 1)
	return blocked >= most || sent+blocked >= max(most, started)
}

// Trouble says why the cluster can take no jobs at present, or returns "".
func (q *Queue) Trouble() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.trouble != nil:
		return fmt.Sprintf("Slurm's state is unknown (%v)", q.trouble)
	case !q.polled:
		return "Slurm has not answered yet"
	case q.partition.state != "up":
		return "its partition's state is " + q.partition.state
	}
	return ""
}
