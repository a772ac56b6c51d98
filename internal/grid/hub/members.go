package hub

// Who belongs to the grid, and the secrets by which they are known.

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type registry struct {
	// members is by name in lower case, and secrets by hash.
	members map[string]*member
	secrets map[string]*login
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

func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (r *registry) member(name string) *member { return r.members[strings.ToLower(name)] }

func (h *Hub) loadMembers() error {
	h.registry = registry{members: map[string]*member{}, secrets: map[string]*login{}, roster: 1}
	members, err := h.store.Members()
	if err != nil {
		return err
	}
	for _, m := range members {
		h.addMember(m)
	}
	secrets, err := h.store.Secrets()
	for _, s := range secrets {
		h.addSecret(s)
	}
	return err
}

func (h *Hub) addMember(stored store.Member) {
	m := &member{Member: stored, calls: limiter(userCallRate), fetches: limiter(fetchRate)}
	if m.Role == portal.User {
		m.patron.Funding = &agents.Funding{Initial: m.Granted - m.Spent, Open: true}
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

func (h *Hub) addSecret(s store.Secret) {
	l := &login{Secret: s}
	if l.ctx, l.revoke = context.WithCancel(h.ctx); s.Expires == 0 {
		l.member = h.member(s.Name)
		l.member.key.Store(new(h.identity.keyFor(s.Hash)))
	}
	h.secrets[s.Hash] = l
}

func (h *Hub) loginOf(secret string) *login {
	hash := hashOf(secret)
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.secrets[hash]
}

// hasLogin is called under the lock.
func (h *Hub) hasLogin(m *member) bool {
	for _, l := range h.secrets {
		if l.member == m {
			return true
		}
	}
	return false
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM_.@-]{0,63}$`)

// mayJoin returns the name as the hub spells it. A user may have several logins, but a worker or a hub only one.
func (h *Hub) mayJoin(role portal.Role, name string) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch m := h.member(name); {
	case !validName.MatchString(name):
		return "", refuse(http.StatusBadRequest, "%q cannot be a name: use up to 64 letters, digits and _ . @ -, starting with a letter or digit", name)
	case m == nil:
		return name, nil
	case m.Role != kindOf(role):
		return "", refuse(http.StatusConflict, "%s is the name of a %s; choose another", m.Name, m.Role)
	case m.Role != portal.User && h.hasLogin(m):
		return "", refuse(http.StatusConflict, "the %s %s has joined already; to replace it, revoke it first", m.Role, m.Name)
	default:
		return m.Name, nil
	}
}

// kindOf gives a member's role for a login's: the owner is a user with one more login.
func kindOf(role portal.Role) portal.Role {
	if role == portal.Owner {
		return portal.User
	}
	return role
}

const (
	invitationLife        = 24 * time.Hour
	longestInvitationLife = 30 * 24 * time.Hour
)

func (h *Hub) invite(_ *call, i portal.Invitation) (_ portal.Invitation, err error) {
	life := market.Seconds(i.Seconds)
	switch {
	case i.Role != portal.User && i.Role != portal.Worker && i.Role != portal.Hub:
		return i, refuse(http.StatusBadRequest, "the role must be user, worker or hub, not %q", i.Role)
	case life < 0 || life > longestInvitationLife:
		return i, refuse(http.StatusBadRequest, "an invitation lasts 30 days at most")
	case life == 0:
		life = invitationLife
	}
	h.changing.Lock()
	defer h.changing.Unlock()
	if i.Name, err = h.mayJoin(i.Role, i.Name); err != nil {
		return i, err
	}
	secret := rand.Text()
	stored := store.Secret{Hash: hashOf(secret), Name: i.Name, Role: i.Role, Expires: h.clock.Now().Add(life)}
	if err := h.store.Invite(stored); err != nil {
		return i, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.addSecret(stored)
	i.Token = portal.Login{Addresses: h.identity.public, Pin: h.identity.pin, Secret: secret, Name: i.Name, Role: i.Role}.Token()
	i.Expires, i.Local = dateOf(stored.Expires), h.identity.loopback
	return i, nil
}

func (h *Hub) join(c *call) (portal.Login, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	switch {
	case c.login.ctx.Err() != nil:
		return portal.Login{}, errUnknownSecret
	case c.login.Expires < h.clock.Now():
		return portal.Login{}, refuse(http.StatusUnauthorized, "this invitation has expired; ask for a new one")
	}
	return h.admit(c.login.Role, c.login.Name, c.login.Hash)
}

// admit issues a login, and uses up the invitation with that hash if there is one.
func (h *Hub) admit(role portal.Role, name, invitation string) (issued portal.Login, err error) {
	if name, err = h.mayJoin(role, name); err != nil {
		return issued, err
	}
	var newcomer *store.Member
	h.mu.Lock()
	if h.member(name) == nil {
		if newcomer = (&store.Member{Name: name, Role: kindOf(role)}); newcomer.Role == portal.User {
			newcomer.Granted = h.Funds
		}
	}
	h.mu.Unlock()
	issued = portal.Login{Addresses: h.identity.public, Pin: h.identity.pin, Secret: rand.Text(), Name: name, Role: role}
	stored := store.Secret{Hash: hashOf(issued.Secret), Name: name, Role: role}
	if err := h.store.Admit(invitation, stored, newcomer, h.clock.Now()); err != nil {
		return portal.Login{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if newcomer != nil {
		h.addMember(*newcomer)
	}
	h.addSecret(stored)
	h.dropSecret(invitation)
	return issued, nil
}

func (h *Hub) dropSecret(hash string) {
	if l := h.secrets[hash]; l != nil {
		if l.revoke(); l.member != nil {
			l.member.key.Store(nil)
		}
		delete(h.secrets, hash)
	}
}

func (h *Hub) revoke(c *call) (none, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	name := c.PathValue("name")
	var hashes []string
	h.mu.Lock()
	m, isOwner := h.member(name), false
	for hash, l := range h.secrets {
		if !strings.EqualFold(l.Name, name) {
			continue
		}
		if isOwner = isOwner || l.Role == portal.Owner; l.Role != portal.Owner {
			hashes = append(hashes, hash)
		}
	}
	jobs := slices.DeleteFunc(h.openJobs(), func(j *job) bool { return j.user != m || isOwner })
	h.mu.Unlock()
	switch {
	case len(hashes) == 0 && isOwner:
		return none{}, refuse(http.StatusConflict, "%s owns the hub, and that login cannot be revoked", name)
	case len(hashes) == 0:
		return none{}, refuse(http.StatusNotFound, "nobody named %q has a login or an invitation", name)
	}
	spans := make([]store.Span, len(jobs))
	for i, j := range jobs {
		spans[i] = j.Span
	}
	if err := h.cancelSpans(spans...); err != nil {
		return none{}, err
	}
	if err := h.store.Revoke(hashes); err != nil {
		return none{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, hash := range hashes {
		h.dropSecret(hash)
	}
	if m != nil && m.Role == portal.Worker {
		h.markAbsent(m)
	}
	return none{}, nil
}
