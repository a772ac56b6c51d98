package portal

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
)

// Client calls one hub. It is safe for concurrent use.
type Client struct {
	// Outage, if set, is told when a call that outlasts an outage of the hub begins to wait for it.
	Outage func(error)
	login  Login
	http   http.Client
}

// NewClient returns a client that connects only when it is first used.
func NewClient(login Login) *Client {
	c := &Client{login: login}
	c.http.Transport = &http.Transport{
		DialTLSContext:      func(ctx context.Context, _, _ string) (net.Conn, error) { return c.dial(ctx) },
		MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute, ResponseHeaderTimeout: 2 * time.Minute, DisableCompression: true,
	}
	return c
}

// Close ends the connections that no call is using.
func (c *Client) Close() { c.http.CloseIdleConnections() }

const dialTimeout = 5 * time.Second

// dial returns a connection to the hub, once that has shown its key.
func (c *Client) dial(ctx context.Context) (conn net.Conn, err error) {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, // no authority vouches for a hub: its key is pinned instead
		VerifyConnection: func(state tls.ConnectionState) error {
			if wire.PinOf(state.PeerCertificates[0]) != c.login.Pin {
				return ErrWrongHub
			}
			return nil
		},
	}}
	failures := []error{ErrUnreachable}
	for _, address := range c.login.Addresses {
		if conn, err = dialer.DialContext(ctx, "tcp", address); err == nil {
			return conn, nil
		}
		if cause, ok := errors.AsType[*net.OpError](err); ok {
			err = cause.Err
		}
		failures = append(failures, fmt.Errorf("  %s: %w", address, err))
	}
	return nil, errors.Join(failures...)
}

// address returns a copy of a request that is for the hub and has the login, whatever host and login it named.
func (c *Client) address(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	u := request.URL
	u.Scheme, u.Host, u.Path, u.RawPath = "https", "hub", wire.Prefix+u.Path, wire.Prefix+u.EscapedPath()
	request.Host, request.RequestURI = "", ""
	request.Header.Set("Authorization", "Bearer "+c.login.Secret)
	return request
}

// Do makes any call of the API. The request's URL is the path after /api/v1, such as "/tasks?all=true".
// It returns a response, whose body the caller must close, only if the hub agreed.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	response, err := c.http.Do(c.address(request))
	if err != nil {
		return nil, broken(request.Context(), err)
	}
	if response.StatusCode < http.StatusBadRequest {
		response.Body = answerBody{request.Context(), response.Body}
		return response, nil
	}
	defer response.Body.Close()
	refusal := &Error{Status: response.StatusCode}
	if json.NewDecoder(response.Body).Decode(refusal) != nil {
		refusal.Message = response.Status
	}
	return nil, refusal
}

// Call is [Client.Do] for JSON: it sends in, unless that is nil, and likewise reads the answer into out.
func (c *Client) Call(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, path, &body)
	if err != nil {
		return err
	}
	response, err := c.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(text, out)
}

func get[T any](ctx context.Context, c *Client, path string) (answer T, err error) {
	err = c.Call(ctx, http.MethodGet, path, nil, &answer)
	return answer, err
}

// Persist repeats a call for as long as the hub is out of reach or asks for patience.
func (c *Client) Persist(ctx context.Context, call func() error) error {
	const shortest, longest = 20 * time.Millisecond, time.Second
	for pause := shortest; ; pause = min(2*pause, longest) {
		err := call()
		down := errors.Is(err, ErrUnreachable) && !errors.Is(err, ErrWrongHub) || errors.Is(err, ErrInterrupted) || errors.Is(err, ErrUnavailable)
		if !down && !errors.Is(err, ErrTooFast) {
			return err
		}
		if down && pause == shortest && c.Outage != nil {
			c.Outage(err)
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}
