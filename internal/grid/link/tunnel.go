package link

import (
	"context"
	"net"
	"net/http"

	"github.com/nats-io/nats.go"

	"github.com/gridmarket-go/gridmarket/portal"
)

// Through is how a member connects to its hub's own server.
func Through(ctx context.Context, login portal.Login) Route {
	return Route{servers: embedded, options: []nats.Option{nats.SetCustomDialer(portal.NewClient(login).Tunnel(ctx)), nats.Token(login.Secret)}}
}

// Upgrade takes over the connection of a call to [wire.LinkPath]. The server speaks first, so nothing has been read ahead.
func Upgrade(w http.ResponseWriter) (net.Conn, error) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	if _, err := conn.Write([]byte("HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: nats\r\n\r\n")); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
