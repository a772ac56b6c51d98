package hub

// The HTTP server: what a call must pass to be served, and how it fails.

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Limits on calls. The rates are per second, and allow bursts of twice as many.
const (
	userCallRate      = 500
	fetchRate         = 10_000
	workerCallRate    = 10_000
	workerMessageRate = 50_000
	strangerCallRate  = 20
)

func limiter(perSecond int) *rate.Limiter { return rate.NewLimiter(rate.Limit(perSecond), 2*perSecond) }

// allows counts a call. Fetching an array takes one for each task, so those have a limit of their own.
func (m *member) allows(r *http.Request) bool {
	if strings.HasSuffix(r.Pattern, "/files") {
		return m.fetches.Allow()
	}
	return m.calls.Allow()
}

func (h *Hub) openPortal() error {
	listener, err := h.listen()
	if err != nil {
		return err
	}
	h.http = &http.Server{
		Handler: h.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
		ErrorLog: log.New(io.Discard, "", 0), // any stranger's failed handshake would be a line
	}
	secure := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{h.identity.certificate}, MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true})
	h.active.Go(func() { h.stop(fmt.Errorf("the portal has stopped: %w", h.http.Serve(secure))) })
	return nil
}

var (
	errUnknownSecret = refuse(http.StatusUnauthorized, "the hub does not know this login or invitation: it was revoked or, if an invitation, has been used")
	errTooFast       = refuse(http.StatusTooManyRequests, "too many calls; slow down")
)

func (h *Hub) guard(roles []portal.Role, serve func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		l, err := h.authorise(r, roles)
		if err == nil {
			defer h.active.Done()
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			if l.member != nil {
				defer context.AfterFunc(l.ctx, func() { cancel(); cut(w) })()
			}
			err = serve(&call{r.WithContext(ctx), w, l})
		}
		if err != nil {
			h.fail(w, err)
		}
	}
}

// cut makes whatever a handler is reading or writing fail.
func cut(w http.ResponseWriter) {
	control := http.NewResponseController(w)
	_, _ = control.SetReadDeadline(time.Now()), control.SetWriteDeadline(time.Now()) // they fail only if it has ended
}

// authorise counts a call that it admits among the hub's calls.
func (h *Hub) authorise(r *http.Request, roles []portal.Role) (*login, error) {
	secret, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	l := h.loginOf(secret)
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.ctx.Err() != nil:
		return nil, refuse(http.StatusServiceUnavailable, "%v", errClosed)
	case l == nil && !h.strangers.Allow() || l != nil && l.member != nil && !l.member.allows(r):
		return nil, errTooFast
	case l == nil:
		return nil, errUnknownSecret
	case l.member == nil && !slices.Contains(roles, invited):
		return nil, refuse(http.StatusUnauthorized, "an invitation is good only for joining")
	case l.member != nil && slices.Equal(roles, []portal.Role{portal.Owner}) && l.Role != portal.Owner:
		return nil, refuse(http.StatusForbidden, "only the hub's owner may do that")
	case l.member != nil && l.Role == portal.Worker && slices.Contains(roles, portal.User) && !slices.Contains(roles, l.Role):
		return nil, refuse(http.StatusForbidden, "this is a worker's login, and that needs a user's; join with a token from `market-grid invite user NAME` too")
	case l.member != nil && !slices.Contains(roles, l.Role):
		return nil, refuse(http.StatusForbidden, "a %s's login is not good for that", l.Role)
	}
	h.active.Add(1)
	return l, nil
}

func (h *Hub) fail(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*portal.Error](err)
	switch {
	case ok:
	case errors.Is(err, store.ErrTooLarge):
		refusal = &portal.Error{Status: http.StatusRequestEntityTooLarge, Message: "files of more than 100 GiB cannot be staged; put them on a path that workers share"}
	case errors.Is(err, store.ErrCannotWrite) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG):
		refusal = &portal.Error{Status: http.StatusInsufficientStorage, Message: "the hub's disk is full or failing, so nothing was stored; its owner must make room"}
	case errors.Is(err, context.Canceled) || errors.Is(err, io.ErrUnexpectedEOF):
		refusal = &portal.Error{Status: http.StatusServiceUnavailable, Message: "the call was cut short"}
	default:
		h.Logger.Error().Err(err).Msg("a call failed")
		refusal = &portal.Error{Status: http.StatusInternalServerError, Message: "the hub failed: " + err.Error()}
	}
	if refusal.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, refusal.Status, refusal)
}
