package link

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Link is one node's connection. It connects again by itself, and drops what is sent meanwhile:
// the agents repeat what matters.
type Link struct {
	name string
	conn *nats.Conn
}

// Open connects as the named node, and calls reconnected each time that messages flow again.
func Open(name string, how nats.Option, reconnected func()) (*Link, error) {
	conn, err := nats.Connect("nats://127.0.0.1", how,
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectBufSize(-1),
		nats.ReconnectWait(50*time.Millisecond), nats.ReconnectJitter(200*time.Millisecond, 0),
		nats.PingInterval(5*time.Second), nats.FlusherTimeout(5*time.Second), nats.Timeout(10*time.Second),
		nats.ReconnectHandler(func(*nats.Conn) { reconnected() }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // or it prints them
	)
	return &Link{name, conn}, err
}

// Listen has the messages to this node handled one at a time, each with the node that sent it.
func (l *Link) Listen(handle func(from string, text []byte)) error {
	from := Hub
	if l.name == Hub {
		from = "*"
	}
	if _, err := l.conn.Subscribe(subject(l.name, from), func(m *nats.Msg) { handle(senderOf(m.Subject), m.Data) }); err != nil {
		return err
	}
	return l.conn.Flush()
}

// Send fails only for a message that cannot be written.
func (l *Link) Send(to string, m protocols.Message, now market.Time) error {
	text, err := protocols.AppendText(make([]byte, 0, 1024), m, now)
	if err == nil {
		_ = l.conn.Publish(subject(to, l.name), text)
	}
	return err
}

// Ask puts a question, as JSON, to a worker that answers with [Answer].
func (l *Link) Ask(ctx context.Context, worker string, question any) ([]byte, error) {
	text, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	answer, err := l.conn.RequestWithContext(ctx, questions(worker), text)
	if err != nil {
		return nil, err
	}
	return answer.Data, nil
}

// Answer has the hub's questions answered.
func Answer[Q any](l *Link, answer func(Q) []byte) error {
	_, err := l.conn.Subscribe(questions(l.name), func(m *nats.Msg) {
		var question Q
		if json.Unmarshal(m.Data, &question) == nil {
			_ = m.Respond(answer(question)) // the hub asks again
		}
	})
	return err
}

// Connected reports whether messages can flow at present.
func (l *Link) Connected() bool { return l.conn.IsConnected() }

// Close ends the connection.
func (l *Link) Close() { l.conn.Close() }
