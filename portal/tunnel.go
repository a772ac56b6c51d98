package portal

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
)

// A hub's NATS server shares the portal's port and its TLS: a member asks for its HTTP connection to be upgraded.

// Tunnel connects to a hub's own NATS server. It is a dialer for nats.SetCustomDialer.
type Tunnel struct {
	ctx    context.Context
	client *Client
}

// Tunnel returns a dialer that works until ctx ends. The NATS token is the login's Secret.
func (c *Client) Tunnel(ctx context.Context) Tunnel { return Tunnel{ctx, c} }

// Dial ignores the address that it is given.
func (t Tunnel) Dial(_, _ string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, wire.LinkPath, nil)
	if err != nil {
		return nil, err
	}
	request = t.client.address(request)
	request.Header.Set("Connection", "upgrade")
	request.Header.Set("Upgrade", "nats")
	conn, err := t.client.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	upgraded := buffered{conn, bufio.NewReader(conn)}
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(upgraded.reader, request)
	}
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols {
		err = &Error{Status: response.StatusCode, Message: "the hub refused to carry messages: " + response.Status}
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return upgraded, nil
}

// buffered keeps what was read beyond the HTTP exchange.
type buffered struct {
	net.Conn
	reader *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }
