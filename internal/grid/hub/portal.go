package hub

// The portal: which calls there are, who may make them, and how they fail.

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Limits on calls. The rates are per second, and allow bursts of twice as many.
const (
	userCallRate      = 500
	fetchRate         = 10_000
	workerCallRate    = 10_000
	workerMessageRate = 50_000
	strangerCallRate  = 20
	largestJSON       = 1 << 20
)

func limiter(perSecond int) *rate.Limiter { return rate.NewLimiter(rate.Limit(perSecond), 2*perSecond) }

// allows counts a call. Fetching an array takes one for each task, so those have a limit of their own.
func (m *member) allows(r *http.Request) bool {
	if strings.HasSuffix(r.Pattern, "/files") {
		return m.fetches.Allow()
	}
	return m.calls.Allow()
}

// invited stands, among the roles that may make a call, for the holder of an invitation.
const invited portal.Role = "invited"

func (h *Hub) routes() http.Handler {
	owner, users, workers := []portal.Role{portal.Owner}, []portal.Role{portal.Owner, portal.User}, []portal.Role{portal.Worker}
	peers := []portal.Role{portal.Hub}
	members, nodes := slices.Concat(users, workers), slices.Concat(workers, peers)
	mux := http.NewServeMux()
	route := func(method, path string, roles []portal.Role, serve func(*call) error) {
		mux.Handle(method+" "+wire.Prefix+path, h.guard(roles, serve))
	}
	route("POST", "/join", []portal.Role{invited}, answer(h.join))
	route("POST", "/jobs", users, answer(h.submit))
	route("GET", "/jobs", users, answer(h.listJobs))
	route("GET", "/tasks", users, h.listTasks)
	route("GET", "/jobs/{ref}", users, answer(h.showJob))
	route("DELETE", "/jobs/{ref}", users, answer(h.removeJob))
	route("GET", "/jobs/{ref}/tasks", users, h.listTasksOfJob)
	route("GET", "/jobs/{ref}/receipt", users, answer(h.receipt))
	route("GET", "/jobs/{ref}/logs", users, h.sendLogs)
	route("GET", "/jobs/{ref}/files", users, h.sendFiles)
	route("POST", "/jobs/{ref}/cancel", users, answer(h.cancel))
	route("GET", "/nodes", members, answer(h.nodes))
	route("GET", "/accounts", members, answer(h.accounts))
	route("POST", "/grants", owner, exchange(h.grant))
	route("POST", "/invitations", owner, exchange(h.invite))
	route("DELETE", "/members/{name}", owner, answer(h.revoke))
	route("GET", wire.LinkPath, nodes, h.carryMessages)
	route("POST", "/worker/status", workers, exchange(h.hearStatus))
	route("GET", "/worker/tasks/{task}/{attempt}/order", nodes, h.hostingFor(answer(h.order)))
	route("GET", "/worker/tasks/{task}/{attempt}/inputs", nodes, h.hostingFor(h.sendInputs))
	route("PUT", "/worker/tasks/{task}/{attempt}/{part}", nodes, h.hostingFor(answer(h.receivePart)))
	route("GET", "/peers", members, answer(h.listPeers))
	route("POST", "/peers", owner, exchange(h.joinPeer))
	route("POST", "/peer/greeting", peers, exchange(h.hearGreeting))
	route("PUT", "/peer/deals/{task}", peers, exchange(h.acceptDeal))
	route("POST", "/peer/logs", peers, exchange(h.sendGuestLog))
	route("GET", "/peer/charges", peers, answer(h.sendCharges))
	h.routeOverview(mux)
	mux.Handle("/", h.guard(members, func(c *call) error {
		return refuse(http.StatusNotFound, "the API has no %s %s", c.Method, c.URL.Path)
	}))
	return mux
}

func (h *Hub) openPortal() error {
	listener, err := h.listen()
	if err != nil {
		return err
	}
	h.portal = &http.Server{
		Handler: h.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
		ErrorLog: log.New(io.Discard, "", 0), // any stranger's failed handshake would be a line
	}
	secure := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{h.identity.certificate}, MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true})
	h.calls.Go(func() { h.stop(fmt.Errorf("the portal has stopped: %w", h.portal.Serve(secure))) })
	return nil
}

// call is a request from someone whom the hub knows.
type call struct {
	*http.Request
	response http.ResponseWriter
	login    *login
}

// none is the answer to a call that has nothing to say.
type none struct{}

func refuse(status int, format string, args ...any) error {
	return &portal.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

var (
	errUnknownSecret = refuse(http.StatusUnauthorized, "the hub does not know this login or invitation: it was revoked or, if an invitation, has been used")
	errBadChecksum   = refuse(http.StatusBadRequest, "%v", portal.ErrChecksum)
	errTooFast       = refuse(http.StatusTooManyRequests, "too many calls; slow down")
)

func (h *Hub) guard(roles []portal.Role, serve func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		l, err := h.authorise(r, roles)
		if err == nil {
			defer h.calls.Done()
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
	case l.member != nil && !slices.Contains(roles, l.Role):
		return nil, refuse(http.StatusForbidden, "a %s's login is not good for that", l.Role)
	}
	h.calls.Add(1)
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

func setType(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	setType(w, "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller has gone
}

func readJSON(body io.Reader, value any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(nil, io.NopCloser(body), largestJSON))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "the request is larger than 1 MiB; pass long data in an input file")
	} else if err != nil {
		return refuse(http.StatusBadRequest, "the request is not the JSON that this call takes: %v", err)
	}
	return nil
}

// answer serves a call with what a function returns, as JSON.
func answer[Out any](f func(*call) (Out, error)) func(*call) error {
	return func(c *call) error {
		out, err := f(c)
		if err == nil {
			writeJSON(c.response, http.StatusOK, out)
		}
		return err
	}
}

// exchange is answer for a call that brings JSON too.
func exchange[In, Out any](f func(*call, In) (Out, error)) func(*call) error {
	return answer(func(c *call) (out Out, err error) {
		var in In
		if err := readJSON(c.Body, &in); err != nil {
			return out, err
		}
		return f(c, in)
	})
}

func (c *call) sendArchive(archive io.ReadSeeker, sum string) {
	setType(c.response, "application/x-tar")
	c.response.Header().Set(wire.ChecksumHeader, sum)
	http.ServeContent(c.response, c.Request, "", time.Time{}, archive)
}

func (c *call) flag(name string) bool {
	value := c.URL.Query().Get(name)
	return value == "true" || value == "1"
}

// task returns the id in the path of a node's call, or zero, which no task has.
func (c *call) task() market.JobID {
	id, _ := strconv.ParseUint(c.PathValue("task"), 10, 64)
	return market.JobID(id)
}
