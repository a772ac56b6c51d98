package hub

// Which workers a task may go to. The coordinator's work grows with the number of different answers,
// so tasks share them wherever they can.

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// sharedAccess is the one market.Access of the tasks with the same user and shared paths, since the agents compare those by address.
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

// deepestShare returns "" for a path that no worker shares. The caller holds the lock.
func (h *Hub) deepestShare(path string) (deepest string) {
	for _, l := range h.logins {
		if l.member == nil {
			continue
		}
		for _, share := range l.member.Node.Shares {
			if len(share) > len(deepest) && market.Within(path, []string{share}) {
				deepest = share
			}
		}
	}
	return deepest
}

// addSharesNamed has a job need the shares that its arguments lie in. Its user's machine may not have
// them, and there a path that does not exist cannot be told from a pattern such as sed's /x/d.
func (h *Hub) addSharesNamed(s *portal.Submission) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, argument := range s.Command[1:] {
		if !path.IsAbs(argument) {
			_, argument, _ = strings.Cut(argument, "=")
		}
		if argument = path.Clean(argument); !path.IsAbs(argument) || market.Within(argument, s.Paths) || market.Within(argument, jail.SystemPaths) {
			continue
		}
		if share := h.deepestShare(argument); len(share) > len("/") && len(s.Paths) < work.MostPaths {
			s.Paths = append(s.Paths, share)
		}
	}
}

// manyAccesses is where their number begins to slow the coordinator down.
const manyAccesses = 64

// pathsToAskFor replaces each path, once there are many, with the deepest share that holds it. The same
// workers have that, though one that joins later may not.
func (h *Hub) pathsToAskFor(paths []string) (shares []string) {
	if len(h.accesses) < manyAccesses {
		return paths
	}
	for _, p := range paths {
		shares = append(shares, cmp.Or(h.deepestShare(p), p))
	}
	slices.Sort(shares)
	return slices.Compact(shares)
}
