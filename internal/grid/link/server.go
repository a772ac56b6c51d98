// Package link carries the agents' messages between a hub and its workers, as FIPA ACL text over NATS.
// Workers only dial out. The sender's name is part of a message's subject, and the server lets a login
// publish under no name but its own.
package link

import (
	"crypto/rand"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Hub is the hub's name in subjects. No worker can have it.
const Hub = "_hub"

// word keeps the dots in a name from splitting a subject.
func word(name string) string { return strings.ReplaceAll(name, ".", "~") }

func subject(to, from string) string { return "to." + word(to) + ".from." + word(from) }

func senderOf(subject string) string {
	return strings.ReplaceAll(subject[strings.LastIndexByte(subject, '.')+1:], "~", ".")
}

func questions(to string) string { return "ask." + word(to) }

// Server is a NATS server with no port of its own: the portal hands it connections.
type Server struct {
	nats      *server.Server
	hubSecret string
	workerOf  func(secret string) (name string, ok bool)
}

// StartServer admits the hub itself, and the logins for which workerOf gives a name.
func StartServer(workerOf func(secret string) (name string, ok bool)) (*Server, error) {
	s := &Server{hubSecret: rand.Text(), workerOf: workerOf}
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
	name, ok := s.workerOf(secret)
	if ok {
		c.RegisterUser(&server.User{Username: name, Permissions: &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: []string{subject(Hub, name)}},
			Subscribe: &server.SubjectPermission{Allow: []string{subject(name, Hub), questions(name)}},
			Response:  &server.ResponsePermission{MaxMsgs: 1, Expires: time.Minute},
		}})
	}
	return ok
}

// AsHub is the option with which the hub connects to its own server.
func (s *Server) AsHub() nats.Option { return s.Within(s.hubSecret) }

// Within is the option with which a login connects from the server's own process.
func (s *Server) Within(secret string) nats.Option {
	return func(o *nats.Options) error {
		o.InProcessServer, o.Token = s.nats, secret
		return nil
	}
}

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
