package link

// NATS shares the portal's port and its TLS: a worker asks for its HTTP connection to be upgraded.

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gridmarket-go/gridmarket/portal"
)

// Path is that of the call that becomes a NATS connection.
const Path = "/worker/link"

// Through is how a member connects to its hub's own server.
func Through(ctx context.Context, login portal.Login) Route {
	return Route{servers: embedded, options: []nats.Option{nats.SetCustomDialer(tunnel{ctx, portal.NewClient(login)}), nats.Token(login.Secret)}}
}

type tunnel struct {
	ctx    context.Context
	client *portal.Client
}

func (t tunnel) Dial(_, _ string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, 30*time.Second)
	defer cancel()
	request, err := t.client.NewRequest(ctx, http.MethodGet, Path, nil)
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

// Upgrade takes over the connection of a call to [Path].
func Upgrade(w http.ResponseWriter) (net.Conn, error) {
	conn, stream, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	if _, err := conn.Write([]byte("HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: nats\r\n\r\n")); err != nil {
		conn.Close()
		return nil, err
	}
	return buffered{conn, stream.Reader}, nil
}

// buffered keeps what was read beyond the HTTP exchange.
type buffered struct {
	net.Conn
	reader *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }
