package hub

// Tasks with the same user and shared paths have one market.Access, since the agents compare those by address.

// Which workers a task may go to. The coordinator's work grows with the number of different answers,
// so tasks share them wherever they can.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

type sharedAccess struct {
	market.Access
	key  string
	jobs int
}

// access returns the one Access of that value, which lasts as long as the job. The caller holds the lock.
func (h *Hub) access(j *job, value market.Access) *market.Access {
	key := fmt.Sprintf("%q", value)
	shared := h.accesses[key]
	if shared == nil {
		shared = &sharedAccess{Access: value, key: key}
		h.accesses[key] = shared
	}
	if !slices.Contains(j.accesses, shared) {
		shared.jobs, j.accesses = shared.jobs+1, append(j.accesses, shared)
	}
	return &shared.Access
}

func (h *Hub) releaseAccesses(j *job) {
	for _, shared := range j.accesses {
		if shared.jobs--; shared.jobs == 0 {
			delete(h.accesses, shared.key)
		}
	}
}

// sharesFor replaces each path with the deepest share that holds it, which the same workers have.
func (h *Hub) sharesFor(paths []string) (shares []string) {
	for _, path := range paths {
		deepest := ""
		for _, m := range h.members {
			for i, share := range m.Node.Shares {
				if len(share) > len(deepest) && market.Within(path, m.Node.Shares[i:i+1]) {
					deepest = share
				}
			}
		}
		shares = append(shares, cmp.Or(deepest, path))
	}
	slices.Sort(shares)
	return slices.Compact(shares)
}
