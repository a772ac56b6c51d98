package link

import (
	"crypto/rand"
	"errors"
	"io"
	"net"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Server is a NATS server with no port of its own: the portal hands it connections.
type Server struct {
	nats      *server.Server
	hubSecret string
	memberOf  func(secret string) (name string, ok bool)
}

// StartServer admits the hub itself, and the logins for which memberOf gives a name.
func StartServer(memberOf func(secret string) (name string, ok bool)) (*Server, error) {
	s := &Server{hubSecret: rand.Text(), memberOf: memberOf}
	var err error
	if s.nats, err = server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, NoLog: true, NoSystemAccount: true, NoFastProducerStall: true,
		CustomClientAuthentication: s, AuthTimeout: 10, MaxSubs: 16, MaxPending: 8 << 20,
	}); err != nil {
		return nil, err
	}
	if s.nats.Start(); !s.nats.ReadyForConnections(time.Minute) {
		return nil, errors.New("the message server did not start")
	}
	return s, nil
}

// Check is how the NATS server authenticates a connection.
func (s *Server) Check(c server.ClientAuthentication) bool {
	secret := c.GetOpts().Token
	if secret == s.hubSecret {
		return true
	}
	name, ok := s.memberOf(secret)
	if ok {
		c.RegisterUser(&server.User{Username: name, Permissions: &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: []string{subject(Hub, name)}},
			Subscribe: &server.SubjectPermission{Allow: []string{subject(name, Hub), questions(name)}},
			Response:  &server.ResponsePermission{MaxMsgs: 1, Expires: time.Minute},
		}})
	}
	return ok
}

// Route is how the hub connects to its own server.
func (s *Server) Route() Route {
	return Route{servers: embedded, options: []nats.Option{nats.InProcessServer(s.nats), nats.Token(s.hubSecret)}}
}

// embedded stands for the address of a server that has none.
const embedded = "nats://127.0.0.1"

// Serve speaks NATS on a connection until either side closes it.
func (s *Server) Serve(conn net.Conn) {
	defer conn.Close()
	inner, err := s.nats.InProcessConn()
	if err != nil {
		return
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer conn.Close()
		_, _ = io.Copy(conn, inner) // any end is just a lost connection
	}()
	_, _ = io.Copy(inner, conn)
	inner.Close()
	conn.Close()
	<-copied
}

// Close cuts all connections.
func (s *Server) Close() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}
