package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Gateway serves the page on loopback, and makes its calls with a user's login. Every account on the
// machine can reach its port, so a call must bring its secret. The browser never sees the login.
type Gateway struct {
	hub    *portal.Client
	secret string
}

// NewGateway makes a secret that lasts as long as the gateway.
func NewGateway(hub *portal.Client) *Gateway { return &Gateway{hub, rand.Text()} }

// URL has the secret in its fragment, which browsers send nowhere. A cookie would go to every port of the host.
func (g *Gateway) URL(at net.Addr) string { return "http://" + at.String() + "/#key=" + g.secret }

// Serve returns nil when the context ends.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	AddPage(mux)
	forward := http.StripPrefix(wire.Prefix, g.forwarder())
	for _, call := range []string{"GET /", "POST /jobs", "POST /jobs/{ref}/cancel"} { // so the page can neither invite nor grant
		mux.Handle(strings.Replace(call, " ", " "+wire.Prefix, 1), forward)
	}
	server := &http.Server{Handler: onlyLoopbackNames(mux), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// onlyLoopbackNames refuses another site's name that resolves to this machine. Any port will do, as a tunnel may change it.
func onlyLoopbackNames(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if name := (&url.URL{Host: r.Host}).Hostname(); name != "127.0.0.1" && name != "localhost" && name != "::1" {
			refuse(w, http.StatusMisdirectedRequest, "this page is served only as 127.0.0.1 or localhost")
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (g *Gateway) forwarder() http.HandlerFunc {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, Transport: g,
		ErrorLog: log.New(io.Discard, "", 0), // each log that a reader leaves would be a line
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			status := http.StatusBadGateway
			if refusal, ok := errors.AsType[*portal.Error](err); ok {
				status = refusal.Status
			}
			refuse(w, status, err.Error())
		},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.secret)) != 1 {
			refuse(w, http.StatusUnauthorized, "open the whole address that `market-grid web` printed; it changes at each start")
			return
		}
		proxy.ServeHTTP(w, r)
	}
}

// RoundTrip makes one of the page's calls with the user's login.
func (g *Gateway) RoundTrip(r *http.Request) (*http.Response, error) { return g.hub.Do(r) }

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(portal.Error{Message: message}) // the caller has gone
}
