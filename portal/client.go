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
	"net/url"
	"time"
)

// Prefix starts the path of every call.
const Prefix = "/api/v1"

// The ways in which a call fails without an answer. The errors that a [Client] returns wrap them.
var (
	// ErrUnreachable means that the call did not reach the hub.
	ErrUnreachable = errors.New("cannot reach the hub")
	// ErrInterrupted means that the connection broke, so the hub may or may not have acted.
	ErrInterrupted = errors.New("the connection to the hub broke")
	// ErrWrongHub means that what answers at the hub's address does not have the hub's key.
	ErrWrongHub = errors.New("what answers there is not the hub that issued this login")
)

// Error is the hub's refusal of a call.
type Error struct {
	// Status is the HTTP status.
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// StatusOf returns the HTTP status with which the hub refused a call, or zero if it did not.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

// Client calls one hub. It is safe for concurrent use.
type Client struct {
	// Outage, if set, is told when a call that outlasts an outage of the hub begins to wait for it.
	Outage func(error)
	login  Login
	http   http.Client
}

// NewClient connects only when it is first used.
func NewClient(login Login) *Client {
	c := &Client{login: login}
	c.http.Transport = &http.Transport{
		DialTLSContext:      func(ctx context.Context, _, _ string) (net.Conn, error) { return c.Dial(ctx) },
		MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute, ResponseHeaderTimeout: 2 * time.Minute, DisableCompression: true,
	}
	return c
}

// Close ends the connections that no call is using.
func (c *Client) Close() { c.http.CloseIdleConnections() }

const dialTimeout = 5 * time.Second

// Dial returns a connection to the hub, once that has shown its key.
func (c *Client) Dial(ctx context.Context) (conn net.Conn, err error) {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, // no authority vouches for a hub: its key is pinned instead
		VerifyConnection: func(state tls.ConnectionState) error {
			if PinOf(state.PeerCertificates[0]) != c.login.Pin {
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

// NewRequest returns a call of the API for [Client.Do]. The path is without [Prefix].
func (c *Client) NewRequest(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, "https://hub"+Prefix+path, body)
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+c.login.Secret)
	}
	return request, err
}

// Do makes a call. It returns a response, whose body the caller must close, only if the hub agreed.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, broken(request.Context(), err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	refusal := &Error{Status: response.StatusCode}
	if json.NewDecoder(response.Body).Decode(refusal) != nil {
		refusal.Message = response.Status
	}
	return nil, refusal
}

func broken(ctx context.Context, err error) error {
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, ErrUnreachable):
		return err
	}
	return fmt.Errorf("%w: %w", ErrInterrupted, err)
}

// Call sends in, unless it is nil, as JSON, and likewise reads the answer into out.
func (c *Client) Call(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := c.NewRequest(ctx, method, path, &body)
	if err != nil {
		return err
	}
	return c.receive(request, out)
}

func (c *Client) receive(request *http.Request, out any) error {
	response, err := c.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return broken(request.Context(), err)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(text, out)
}

// Persist repeats a call for as long as the hub is out of reach or asks for patience.
func (c *Client) Persist(ctx context.Context, call func() error) error {
	const shortest, longest = 20 * time.Millisecond, time.Second
	for pause := shortest; ; pause = min(2*pause, longest) {
		err := call()
		down := errors.Is(err, ErrUnreachable) && !errors.Is(err, ErrWrongHub) || errors.Is(err, ErrInterrupted) || StatusOf(err) == http.StatusServiceUnavailable
		if !down && StatusOf(err) != http.StatusTooManyRequests {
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
