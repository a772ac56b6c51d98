package portal

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

// A hub's NATS server shares the portal's port and its TLS: a member asks for its HTTP connection to be upgraded.

// LinkPath is that of the call that becomes a NATS connection.
const LinkPath = "/link"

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
	request, err := t.client.NewRequest(ctx, http.MethodGet, LinkPath, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Connection", "upgrade")
	request.Header.Set("Upgrade", "nats")
	conn, err := t.client.Dial(ctx)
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
		err = fmt.Errorf("the hub refused to carry messages: %s", response.Status)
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
