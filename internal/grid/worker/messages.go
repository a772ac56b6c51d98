package worker

// How the manager's messages reach the hub's agents, and theirs reach it.

import (
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// openLink keeps messages from the manager until it has started.
func (w *worker) openLink(started <-chan struct{}) error {
	tell := func(message any) {
		if <-started; !w.runs.closed.Load() {
			w.manager.Tell(message)
		}
	}
	endpoint := link.Endpoint{
		Answer: w.readLog,
		Receive: func(_ string, text []byte) {
			if m, err := w.decoder.Decode(text); err != nil {
				w.Logger.Warn().Err(err).Msg("a message from the hub could not be read")
			} else {
				tell(m)
			}
		},
		Reconnected: func() {
			tell(agents.Reconnected{})
			w.reportSoon()
		},
	}
	if w.Link != nil {
		w.link = w.Link(endpoint)
		return nil
	}
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		conn, err := w.terms.Route(w.ctx, w.Login).Open(w.Login.Name, endpoint)
		if err == nil {
			w.link = conn
			return nil
		}
		w.Logger.Warn().Err(err).Msg("cannot exchange messages with the hub yet")
		time.Sleep(pause)
		if err := w.greetHub(); err != nil {
			return err
		}
	}
}

func (w *worker) send(m protocols.Message) {
	if err := link.Post(w.link, link.Hub, m, w.clock.Now()); err != nil {
		w.Logger.Error().Err(err).Msg("a message could not be sent")
	}
}

func (w *worker) agentNamed(name string) *protocols.Agent {
	if name == w.manager.Agent.Name {
		return &w.manager.Agent
	}
	agent, known := w.others.Load(name)
	if !known {
		agent, _ = w.others.LoadOrStore(name, &protocols.Agent{Name: name})
	}
	return agent.(*protocols.Agent)
}
