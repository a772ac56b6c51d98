package hub

// How members come and go.

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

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
	h.addLogin(stored)
	i.Token = portal.Login{Addresses: h.addresses.public, Pin: h.identity.pin, Secret: secret, Name: i.Name, Role: i.Role}.Token()
	i.Expires, i.Local = dateOf(stored.Expires), h.addresses.loopback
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
	return h.issueLogin(c.login.Role, c.login.Name, c.login.Hash)
}

// issueLogin uses up the invitation with that hash if there is one.
func (h *Hub) issueLogin(role portal.Role, name, invitation string) (issued portal.Login, err error) {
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
	issued = portal.Login{Addresses: h.addresses.public, Pin: h.identity.pin, Secret: rand.Text(), Name: name, Role: role}
	stored := store.Secret{Hash: hashOf(issued.Secret), Name: name, Role: role}
	if err := h.store.Admit(invitation, stored, newcomer, h.clock.Now()); err != nil {
		return portal.Login{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if newcomer != nil {
		h.addMember(*newcomer)
	}
	h.addLogin(stored)
	h.dropLogin(invitation)
	return issued, nil
}

func (h *Hub) revoke(c *call) (none, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	name := c.PathValue("name")
	var hashes []string
	h.mu.Lock()
	m, isOwner := h.member(name), false
	for hash, l := range h.logins {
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
		h.dropLogin(hash)
	}
	if m != nil && m.Role == portal.Worker {
		h.markAbsent(m)
	}
	return none{}, nil
}
