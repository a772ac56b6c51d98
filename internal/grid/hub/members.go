package hub

// Who belongs to the grid, and the secrets by which they are known.

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type registry struct {
	// members is by name in lower case, and logins by hash.
	members map[string]*member
	logins  map[string]*login
	peers   []*peer
	// roster counts, from 1, the changes in what workers offer.
	roster int
}

// member is a user, a worker or another hub. Its account shows only what has been stored.
type member struct {
	store.Member
	calls, fetches *rate.Limiter

	// key seals its messages on a cluster. It is nil once its login is revoked.
	key atomic.Pointer[link.Key]

	// patron and open, the number of tasks that have not ended, are a user's.
	patron agents.Patron
	open   int
	// presence is a worker's and, in part, a hub's.
	presence
	peer *peer
}

// login is a secret that the hub honours: an invitation has no member yet.
type login struct {
	store.Secret
	member *member
	// ctx ends when it is revoked.
	ctx    context.Context
	revoke context.CancelFunc
}

func hashOf(secret string) string { return wire.Checksum([]byte(secret)) }

func (r *registry) member(name string) *member { return r.members[strings.ToLower(name)] }

// memberNamed is member for a caller that does not hold the lock.
func (h *Hub) memberNamed(name string) *member {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.member(name)
}

func (h *Hub) loadMembers() error {
	h.registry = registry{members: map[string]*member{}, logins: map[string]*login{}, roster: 1}
	members, err := h.store.Members()
	if err != nil {
		return err
	}
	for _, m := range members {
		h.addMember(m)
	}
	secrets, err := h.store.Secrets()
	for _, s := range secrets {
		h.addLogin(s)
	}
	return err
}

func (h *Hub) addMember(stored store.Member) {
	m := &member{Member: stored, calls: limiter(userCallRate), fetches: limiter(fetchRate)}
	if m.Role == portal.User {
		m.patron.Funding = &agents.Funding{Initial: m.Granted - m.Spent, Open: true, Horizon: time.Hour}
	} else {
		m.calls, m.messages = limiter(workerCallRate), limiter(workerMessageRate)
	}
	if m.Role == portal.Worker {
		m.Node.Name, m.agent = m.Name, &protocols.Agent{Name: work.ManagerOf(m.Name)}
	} else if m.Peer != nil {
		h.addPeer(m, *m.Peer)
	}
	h.members[strings.ToLower(m.Name)] = m
}

func (h *Hub) addLogin(s store.Secret) {
	l := &login{Secret: s}
	if l.ctx, l.revoke = context.WithCancel(h.ctx); s.Expires == 0 {
		l.member = h.member(s.Name)
		l.member.key.Store(new(h.identity.keyFor(s.Hash)))
	}
	h.logins[s.Hash] = l
}

func (h *Hub) dropLogin(hash string) {
	if l := h.logins[hash]; l != nil {
		if l.revoke(); l.member != nil {
			l.member.key.Store(nil)
			l.member.life, l.member.endLife = "", nil
		}
		delete(h.logins, hash)
	}
}

func (h *Hub) loginOf(secret string) *login {
	hash := hashOf(secret)
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.logins[hash]
}

// hasLogin is called under the lock.
func (h *Hub) hasLogin(m *member) bool {
	for _, l := range h.logins {
		if l.member == m {
			return true
		}
	}
	return false
}

func showLogin(c *call) (portal.Identity, error) {
	return portal.Identity{Name: c.login.Name, Role: c.login.Role}, nil
}
