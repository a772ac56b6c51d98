package worker

// A job's order is fetched once for all of its tasks that run here.

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
)

type orders struct {
	mu   sync.Mutex
	kept []*order
}

type order struct {
	work.Order
	// fetching is held to look at or fill in inputs, the path of an array's archive.
	fetching chan struct{}
	inputs   string

	// These are guarded by the lock of all orders.
	users int
	used  time.Time
}

const (
	// orderLife is how long an order is kept for the next task of its job.
	orderLife = time.Minute
	mostIdle  = 16
)

func (r *run) endpoint(what string) string {
	return fmt.Sprintf("/worker/tasks/%d/%d/%s", r.attempt.Job, r.attempt.Number, what)
}

// order returns the attempt's order, which the caller must release.
func (r *run) order() (*order, error) {
	o := r.orders.take(r.attempt.Job, nil)
	if o == nil {
		o = &order{fetching: make(chan struct{}, 1)}
		if err := r.hub.Persist(r.staging, func() error { return r.hub.Call(r.staging, http.MethodGet, r.endpoint("order"), nil, &o.Order) }); err != nil {
			return nil, err
		}
		o = r.orders.take(r.attempt.Job, o)
	}
	return o, nil
}

// take returns the kept order that has the task or, if there is none, keeps and returns the fresh one.
func (all *orders) take(task market.JobID, fresh *order) *order {
	all.mu.Lock()
	defer all.mu.Unlock()
	o := fresh
	if i := slices.IndexFunc(all.kept, func(o *order) bool { return o.First <= task && task <= o.Last }); i >= 0 {
		o = all.kept[i]
	} else if fresh == nil {
		return nil
	} else {
		all.kept = append(all.kept, fresh)
	}
	o.users++
	return o
}

func (all *orders) release(o *order) {
	all.mu.Lock()
	defer all.mu.Unlock()
	o.users, o.used = o.users-1, time.Now()
	crowded := len(all.kept) > mostIdle
	all.drop(func(other *order) bool { return other.First == other.Last || crowded && other != o })
}

func (all *orders) evict(unusedSince time.Time) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.drop(func(o *order) bool { return o.used.Before(unusedSince) })
}

func (all *orders) drop(unwanted func(*order) bool) {
	all.kept = slices.DeleteFunc(all.kept, func(o *order) bool {
		gone := o.users == 0 && unwanted(o)
		if gone && o.inputs != "" {
			go os.Remove(o.inputs) // the next life tries again
		}
		return gone
	})
}
