package batch

import (
	"slices"
	"sort"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// timeline is the capacity that a pool is planned to have free, from now on.
type timeline struct {
	// steps are in order, no two neighbours are alike, and the last holds for ever.
	steps []step
	// gained says that capacity has come back since the plans were last looked at.
	gained bool
}

// step is what is free from its time until that of the next.
type step struct {
	from market.Time
	free market.Capacity
}

// at returns the index of the step that holds at t.
func (l *timeline) at(t market.Time) int {
	return max(sort.Search(len(l.steps), func(i int) bool { return l.steps[i].from > t })-1, 0)
}

// forget drops the past.
func (l *timeline) forget(now market.Time) {
	l.steps = slices.Delete(l.steps, 0, l.at(now))
	l.steps[0].from = now
}

// take plans for need to be in use from one time up to another.
func (l *timeline) take(from, to market.Time, need market.Capacity) {
	if from = max(from, l.steps[0].from); from >= to {
		return
	}
	first, end := l.split(from), l.split(to)
	for i := first; i < end; i++ {
		l.steps[i].free = l.steps[i].free.Minus(need)
	}
	l.merge(end)
	l.merge(first)
}

// give undoes take.
func (l *timeline) give(from, to market.Time, need market.Capacity) {
	l.take(from, to, market.Capacity{}.Minus(need))
}

// split returns the index of a step that starts at t.
func (l *timeline) split(t market.Time) int {
	if t == market.Never {
		return len(l.steps)
	}
	i := l.at(t)
	if l.steps[i].from == t {
		return i
	}
	l.steps = slices.Insert(l.steps, i+1, step{t, l.steps[i].free})
	return i + 1
}

func (l *timeline) merge(i int) {
	if i > 0 && i < len(l.steps) && l.steps[i].free == l.steps[i-1].free {
		l.steps = slices.Delete(l.steps, i, i+1)
	}
}

// earliest returns the first time before `limit` from which need is free for the given length, or
// else limit. If `ownFromLimit`, the job already has its capacity from then on, so that a gap need only
// reach that far.
func (l *timeline) earliest(need market.Capacity, length time.Duration, limit market.Time, ownFromLimit bool) market.Time {
	steps := l.steps
	for i := 0; i < len(steps) && steps[i].from < limit; i++ {
		if !steps[i].free.Holds(need) {
			continue
		}
		start := steps[i].from
		end := start.Add(length)
		if ownFromLimit {
			end = min(end, limit)
		}
		for i++; i < len(steps) && steps[i].from < end && steps[i].free.Holds(need); i++ {
		}
		if i == len(steps) || steps[i].from >= end {
			return start
		}
	}
	return limit
}
