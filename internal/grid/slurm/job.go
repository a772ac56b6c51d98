package slurm

import "slices"

// Job is a request that a [Queue] follows, from before its submission until it is released.
type Job struct {
	Request
	queue *Queue
	ended chan Record

	// The rest is guarded by the queue's lock.
	log     string
	command []string
	record  Record
	// doubts is how many more polls must miss the job before it is taken not to be in Slurm.
	doubts int
	// failure is that of its last submission.
	failure       error
	started, over bool
}

// Track counts a request against the room, and keeps a job of its name from being cancelled as a stray.
// For a name that it has already, it returns the same job.
func (q *Queue) Track(r Request) *Job {
	q.mu.Lock()
	defer q.mu.Unlock()
	if j := q.find(r.Name); j != nil {
		return j
	}
	j := &Job{Request: r, queue: q, ended: make(chan Record, 1)}
	if !q.polled { // so it may be from an earlier life
		j.doubts = 1
	}
	q.jobs = append(q.jobs, j)
	return j
}

func (q *Queue) find(name string) *Job {
	if i := slices.IndexFunc(q.jobs, func(j *Job) bool { return j.Name == name }); i >= 0 {
		return q.jobs[i]
	}
	return nil
}

// Submit has Slurm run the command, with its output added to the log, unless Slurm has the job already. It does not block.
func (j *Job) Submit(log string, command ...string) {
	j.queue.change(func() { j.log, j.command = log, command })
}

// Started tells the queue, sooner than a poll would, that the job has begun. It is then never submitted again.
func (j *Job) Started() { j.queue.change(func() { j.started = true }) }

// HeldUp reports whether the job waits for others' jobs, for a limit, or for Slurm to answer.
func (j *Job) HeldUp() bool {
	q := j.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	blocked := func(j *Job) bool { return !j.started && j.record.blocked() }
	return blocked(j) || j.record.ID == "" && !j.started && (q.trouble != nil || slices.ContainsFunc(q.jobs, blocked))
}

// Ended gets one value, when Slurm has ended the job or will never start it. A failed poll is neither.
func (j *Job) Ended() <-chan Record { return j.ended }

// Release forgets a job that is ending by itself. If it is still there at the next poll, it is cancelled.
func (j *Job) Release() { j.queue.change(func() { j.leave() }) }

// Cancel forgets a job, and cancels it as soon as Slurm answers. After Release it does nothing.
func (j *Job) Cancel() {
	j.queue.change(func() {
		if j.leave() && j.record.ID != "" && !j.record.ended() {
			j.queue.unwanted = append(j.queue.unwanted, j.record.ID)
		}
	})
}

func (j *Job) leave() (wasTracked bool) {
	q := j.queue
	i := slices.Index(q.jobs, j)
	if i >= 0 {
		q.jobs = slices.Delete(q.jobs, i, i+1)
		q.giveBack(j)
	}
	return i >= 0
}

// learn takes in the records of the job's name from one poll.
func (j *Job) learn(records []Record) {
	switch {
	case len(records) > 0:
		if j.record, j.doubts = liveliest(records), 0; j.record.ended() || j.record.hopeless() {
			j.end(j.record)
		}
	case j.record.ID != "" || j.started:
		j.record = Record{}
		j.end(Record{})
	case j.doubts > 0:
		if j.doubts--; j.failure != nil && !Passing(j.failure) {
			j.end(Record{Reason: j.failure.Error()})
		}
	}
}

func (j *Job) end(r Record) {
	if !j.over {
		j.over = true
		j.ended <- r
	}
}

func (j *Job) awaitsSubmission() bool {
	return j.command != nil && j.record.ID == "" && j.doubts == 0 && !j.started && !j.over
}
