// Package link carries the agents' messages between a hub and its members, as FIPA ACL text over NATS.
// Members only dial out. The sender's name is part of a message's subject, and nobody can use
// another's: the hub's own server forbids it, and on any other each message is sealed.
package link

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Hub is the hub's name in subjects. No member can have it.
const Hub = "_hub"

// Endpoint is what a node does with what reaches it. A function that is nil is not needed.
type Endpoint struct {
	// Receive is given each message with the name of the node that sent it.
	Receive func(from string, text []byte)
	// Answer answers the hub's questions.
	Answer func(question []byte) []byte
	// Reconnected is called each time that messages flow again.
	Reconnected func()
}

// Link is one node's connection. It connects again by itself, and drops what is sent meanwhile:
// the agents repeat what matters.
type Link interface {
	// Send does not keep the text. Unless it is urgent, it may wait a moment for one that is.
	Send(to string, text []byte, urgent bool)
	// Connected reports whether messages can flow at present.
	Connected() bool
	Close()
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Post sends a message as text. It fails only for one that cannot be written.
func Post(l Link, to string, m protocols.Message, now market.Time) (err error) {
	text := buffers.Get().(*[]byte)
	defer buffers.Put(text)
	if *text, err = protocols.AppendText((*text)[:0], m, now); err == nil {
		l.Send(to, *text, isUrgent(m))
	}
	return err
}

// isUrgent reports false for the messages that no job waits for, which are four of a short job's seven.
func isUrgent(m protocols.Message) bool {
	switch m.(type) {
	case *protocols.Confirm, *protocols.Started:
		return false
	}
	return true
}

// Route says how to reach a NATS server, and what is needed there.
type Route struct {
	servers, prefix string
	options         []nats.Option
	// keyFor gives the key for the messages to and from a node. It is nil where none are sealed.
	keyFor func(node string) Key
}

// word keeps the dots in a name from splitting a subject.
func word(name string) string { return strings.ReplaceAll(name, ".", "~") }

func subject(to, from string) string { return "to." + word(to) + ".from." + word(from) }
func questions(to string) string     { return "ask." + word(to) }

func senderOf(subject string) string {
	return strings.ReplaceAll(subject[strings.LastIndexByte(subject, '.')+1:], "~", ".")
}

// Conn is a [Link] over NATS.
type Conn struct {
	Route
	name string
	conn *nats.Conn

	mu sync.Mutex
	// held are the messages that are not urgent. They go out with the next that is, in one write.
	held  []nats.Msg
	timed bool
}

// longestHold is far below the time after which a message is repeated.
const longestHold = 10 * time.Millisecond

// Open connects as the named node.
func (r Route) Open(name string, e Endpoint) (*Conn, error) {
	conn, err := nats.Connect(r.servers, append([]nats.Option{
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectBufSize(-1),
		nats.ReconnectWait(50 * time.Millisecond), nats.ReconnectJitter(200*time.Millisecond, 200*time.Millisecond),
		nats.PingInterval(3 * time.Second), nats.FlusherTimeout(5 * time.Second), nats.Timeout(5 * time.Second),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // or it prints them
		nats.ReconnectHandler(func(*nats.Conn) {
			if e.Reconnected != nil {
				e.Reconnected()
			}
		}),
	}, r.options...)...)
	if err != nil {
		return nil, err
	}
	c := &Conn{Route: r, name: name, conn: conn}
	if err := c.subscribe(e); err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) subscribe(e Endpoint) (err error) {
	senders := Hub
	if c.name == Hub {
		senders = "*"
	}
	if e.Receive != nil {
		_, err = c.conn.Subscribe(c.prefix+subject(c.name, senders), func(m *nats.Msg) {
			from := senderOf(m.Subject)
			if text, ok := c.unseal(from, m.Subject, m.Data); ok {
				e.Receive(from, text)
			}
		})
	}
	if e.Answer != nil && err == nil {
		_, err = c.conn.Subscribe(c.prefix+questions(c.name), func(m *nats.Msg) {
			if question, ok := c.unseal(Hub, m.Subject, m.Data); ok {
				_ = m.Respond(c.seal(Hub, string(m.Data), e.Answer(question))) // the hub asks again
			}
		})
	}
	if err != nil {
		return err
	}
	if err := c.conn.Flush(); err != nil {
		return err
	}
	return c.Refused()
}

// Refused returns the server's last complaint, such as of a subject that the login may not use.
func (c *Conn) Refused() error { return c.conn.LastError() }

// Send implements [Link].
func (c *Conn) Send(to string, text []byte, urgent bool) {
	m := nats.Msg{Subject: c.prefix + subject(to, c.name)}
	m.Data = c.seal(to, m.Subject, text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if urgent {
		c.held = append(c.held, m)
		c.publish()
		return
	}
	m.Data = slices.Clone(m.Data)
	if c.held = append(c.held, m); !c.timed {
		c.timed = true
		time.AfterFunc(longestHold, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.timed = false
			c.publish()
		})
	}
}

func (c *Conn) publish() {
	for i := range c.held {
		_ = c.conn.Publish(c.held[i].Subject, c.held[i].Data)
	}
	clear(c.held)
	c.held = c.held[:0]
}

// Ask puts the hub's question to a worker.
func (c *Conn) Ask(ctx context.Context, worker string, question []byte) ([]byte, error) {
	s := c.prefix + questions(worker)
	question = c.seal(worker, s, question)
	reply, err := c.conn.RequestWithContext(ctx, s, question)
	if err != nil {
		return nil, err
	}
	answer, ok := c.unseal(worker, string(question), reply.Data)
	if !ok {
		return nil, errForged
	}
	return answer, nil
}

// Connected implements [Link].
func (c *Conn) Connected() bool { return c.conn.IsConnected() }

// Close implements [Link].
func (c *Conn) Close() { c.conn.Close() }
