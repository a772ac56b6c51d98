package slurm

// What the cluster can take: the last poll, brought up to date with what our own jobs have done since.

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

type refusal struct {
	market.Refusal
	until time.Time
}

// Refuse adds to the limits, for some time, that requests as large as this one are not taken.
// Accounts and QOS have limits that show only when a job meets them.
func (q *Queue) Refuse(r Request, reason string, lasts time.Duration) {
	q.change(func() {
		fresh := refusal{market.Refusal{Needs: r.Needs, Length: r.Length, Reason: reason}, time.Now().Add(lasts)}
		q.refusals = append(slices.DeleteFunc(q.refusals, func(old refusal) bool { return old.Refusal == fresh.Refusal }), fresh)
	})
}

// Limits returns what one job can have.
func (q *Queue) Limits() *market.Cluster {
	q.mu.Lock()
	defer q.mu.Unlock()
	limits := &market.Cluster{Nodes: q.partition.sizes()}
	if q.partition.maxTime != market.Forever {
		limits.MaxTime = q.partition.maxTime
	}
	q.refusals = slices.DeleteFunc(q.refusals, func(r refusal) bool { return time.Now().After(r.until) })
	for _, r := range q.refusals {
		limits.Refusals = append(limits.Refusals, r.Refusal)
	}
	return limits
}

// Room returns what can start now, and how many of our jobs have to wait.
func (q *Queue) Room() (room market.Room, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var free []market.Capacity
	for _, n := range q.partition.nodes {
		if n.usable && n.free.Memory >= 0 {
			free = append(free, n.free)
		}
	}
	ours := map[string]bool{}
	for _, j := range q.jobs {
		if ours[j.record.ID] = true; j.over || j.record.Node != "" {
			continue
		}
		i := slices.IndexFunc(free, func(node market.Capacity) bool { return node.Holds(j.Needs) })
		if i >= 0 {
			free[i] = free[i].Minus(j.Needs)
		}
		if !j.started && (i < 0 || j.record.blocked() || waiting > 0) {
			waiting++
		}
	}
	room = market.Room{Shared: true, Queue: waiting < q.MostWaiting}
	if waiting > 0 { // a new job would be behind those
		return room, waiting
	}
	for _, node := range free {
		if w := room.Widest; node.Cores > 0 {
			room.Cores += node.Cores
			room.Widest = market.Capacity{Cores: max(w.Cores, node.Cores), Memory: max(w.Memory, node.Memory), GPUs: max(w.GPUs, node.GPUs)}
		}
	}
	for _, l := range q.loads {
		if !l.running && !ours[l.id] {
			room.Cores = max(room.Cores-l.cores, 0)
		}
	}
	return room, 0
}

// Busy returns the cores that all users' jobs have.
func (q *Queue) Busy() (cores int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, l := range q.loads {
		if l.running {
			cores += l.cores
		}
	}
	return cores
}

// giveBack frees what the last poll showed a job to hold, so that short jobs need not wait for the next.
func (q *Queue) giveBack(j *Job) {
	q.loads = slices.DeleteFunc(q.loads, func(l load) bool { return l.id == j.record.ID })
	for i := range q.partition.nodes {
		if n := &q.partition.nodes[i]; n.name == j.record.Node && j.record.State == running {
			freed := n.free.Plus(j.Needs)
			n.free = market.Capacity{Cores: min(freed.Cores, n.size.Cores), Memory: min(freed.Memory, n.size.Memory), GPUs: min(freed.GPUs, n.size.GPUs)}
		}
	}
}

// Wait estimates how long a job of so many cores would wait if every job used all of its time limit:
// until that many are free, and then while the partition works off the jobs in line.
func (q *Queue) Wait(cores int) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	var all, free int
	for _, n := range q.partition.nodes {
		if n.usable {
			all, free = all+n.size.Cores, free+n.free.Cores
		}
	}
	if all < cores {
		return market.Forever
	}
	var untilFree, backlog float64 // in seconds, which cannot overflow
	for _, l := range q.loads {
		if !l.running {
			backlog += l.left.Seconds() * float64(l.cores) / float64(all)
		} else if free < cores {
			untilFree, free = l.left.Seconds(), free+l.cores
		}
	}
	if free < cores { // the rest is in use through another partition
		untilFree = q.partition.maxTime.Seconds()
	}
	if untilFree+backlog >= market.Forever.Seconds() {
		return market.Forever
	}
	return max(market.Seconds(untilFree+backlog)-time.Since(q.seen), 0)
}
