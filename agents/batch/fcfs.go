package batch

import "github.com/gridmarket-go/gridmarket/market"

// FCFS starts the jobs of each type strictly in order of arrival.
func FCFS(pools *Pools) Queue { return &fcfs{newLines(pools, market.ByArrival)} }

type fcfs struct{ lines }

func (q *fcfs) Dispatch(now market.Time) market.Time {
	for {
		var next *Waiting
		var where *Pool
		for _, book := range q.books {
			if head := book.Head(); head != nil && (next == nil || head.Rank.Before(next.Rank)) {
				if pool, _ := q.pools.Best(&head.Claim, now); pool != nil {
					next, where = head, pool
				}
			}
		}
		if next == nil {
			return market.Never
		}
		q.Remove(next)
		next.Owner.StartOn(where)
	}
}
