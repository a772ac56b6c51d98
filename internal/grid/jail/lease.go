package jail

import (
	"fmt"
	"math"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	forever time.Duration = math.MaxInt64

	// A job that ends before its first review costs no polling at all.
	firstReview = 50 * time.Millisecond
	// Timers stand still while a laptop sleeps, so this is how long a job may outrun its lease on waking.
	reviewEvery = 250 * time.Millisecond
)

// sinceBoot reads a clock that all processes share, that nobody can set and that counts sleep.
func sinceBoot() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(bootClock, &now)
	return time.Duration(now.Nano())
}

func leaseEndIn(lease time.Duration) time.Duration {
	now := sinceBoot()
	return now + min(max(lease, 0), forever-now)
}

// awaitLease holds back a job whose order came after its lease had run out, since it may be running elsewhere
// by now. It reports whether the job may start.
func (j *job) awaitLease() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.clock.start()
	for sinceBoot() >= j.leaseEnd {
		if j.stopped || j.ending() {
			return false
		}
		j.clock.suspend()
		j.ordered.Wait()
	}
	j.clock.resume()
	return true
}

func (j *job) extend(leaseEnd time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.leaseEnd = leaseEnd
	j.ordered.Signal()
	j.review()
}

func (j *job) onAlarm() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.watched {
		j.watched = true
		j.watch()
	}
	j.review()
}

// review enforces the lease, the time limit and the end of the grace. It needs j.mu.
func (j *job) review() {
	if j.pid == 0 {
		return
	}
	expired := sinceBoot() >= j.leaseEnd
	switch {
	case j.ending():
		if expired || !time.Now().Before(j.killAt) {
			j.kill()
		}
	case expired:
		j.clock.suspend()
		freeze(j.pid) // at every review, in case something has woken a process
	case j.spec.Time > 0 && j.clock.running() >= j.spec.Time:
		j.condemn(verdict{exceeded: TimeLimit, problem: fmt.Sprintf("ran past its time limit of %v", j.spec.Time)})
		j.terminate()
	case j.clock.suspended():
		j.clock.resume()
		signalAll(members(j.pid), syscall.SIGCONT)
	}
	j.alarm.Reset(j.untilReview(reviewEvery))
}

// untilReview returns the time to the job's next deadline, or longest if that is less. It needs j.mu.
func (j *job) untilReview(longest time.Duration) time.Duration {
	if j.ending() {
		if left := time.Until(j.killAt); left > 0 {
			return min(longest, left)
		}
		return longest
	}
	if j.clock.suspended() {
		return longest
	}
	if j.spec.Time > 0 {
		longest = min(longest, j.spec.Time-j.clock.running())
	}
	return min(longest, j.leaseEnd-sinceBoot())
}

// A stopwatch divides a job's life into running and paused. The machine's sleep is a pause.
type stopwatch struct {
	started      time.Time
	startedBoot  time.Duration
	suspendedAt  time.Time
	suspendedFor time.Duration
}

func (s *stopwatch) start()          { s.started, s.startedBoot = time.Now(), sinceBoot() }
func (s *stopwatch) suspended() bool { return !s.suspendedAt.IsZero() }

func (s *stopwatch) suspend() {
	if !s.suspended() {
		s.suspendedAt = time.Now()
	}
}

func (s *stopwatch) resume() {
	s.suspendedFor, s.suspendedAt = s.suspension(), time.Time{}
}

func (s *stopwatch) suspension() time.Duration {
	if s.suspended() {
		return s.suspendedFor + time.Since(s.suspendedAt)
	}
	return s.suspendedFor
}

func (s *stopwatch) running() time.Duration { return time.Since(s.started) - s.suspension() }

func (s *stopwatch) paused() time.Duration {
	slept := sinceBoot() - s.startedBoot - time.Since(s.started)
	if slept < time.Second { // the two clocks are not read at the same instant
		slept = 0
	}
	return s.suspension() + slept
}
