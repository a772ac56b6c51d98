package protocols

import (
	"fmt"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// StartQuery asks a manager how soon it could start a job that it has no room for now.
type StartQuery struct {
	Header
	Ticket Ticket        `json:"ticket"`
	Claim  *market.Claim `json:"claim"`
}

// StartQuote names the manager's resource that could start the job first. It promises nothing.
type StartQuote struct {
	Header
	Ticket Ticket `json:"ticket"`
	// Able is false if none of its resources can reserve for the job.
	Able     bool        `json:"able"`
	Resource int         `json:"resource"`
	Start    market.Time `json:"start"`
	// Blocked is, where the start is unknown, for how long the jobs in the way have been running.
	Blocked time.Duration `json:"blocked,omitzero"`
}

// Reserve asks a manager to protect a job's start on one resource, in place of any job ranked behind it.
type Reserve struct {
	Header
	Ticket   Ticket        `json:"ticket"`
	Resource int           `json:"resource"`
	Claim    *market.Claim `json:"claim"`
}

// Reserved answers a [Reserve] with the state of the resource, which shows whose reservation it holds.
type Reserved struct {
	Header
	State
	Ticket Ticket `json:"ticket"`
}

// Release ends a job's reservation. It is a request of its own, as a coordinator that has crashed no
// longer knows the conversation that made it.
type Release struct {
	Header
	Resource int          `json:"resource"`
	Job      market.JobID `json:"job"`
}

// Performative implements [Message].
func (*StartQuery) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*Reserve) Performative() Performative { return ActRequest }

// Performative implements [Message].
func (*Reserved) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*Release) Performative() Performative { return ActRequest }

// Performative implements [Message].
func (m *StartQuote) Performative() Performative {
	if m.Able {
		return ActInform
	}
	return ActRefuse
}

// Gist implements [Message].
func (m *StartQuery) Gist() string { return fmt.Sprintf("when could job %d start?", m.Ticket.Job) }

// Gist implements [Message].
func (m *Reserve) Gist() string { return fmt.Sprintf("reserve for job %d", m.Ticket.Job) }

// Gist implements [Message].
func (m *Release) Gist() string { return fmt.Sprintf("end the reservation for job %d", m.Job) }

// Gist implements [Message].
func (m *StartQuote) Gist() string {
	if !m.Able {
		return fmt.Sprintf("cannot reserve for job %d", m.Ticket.Job)
	}
	return fmt.Sprintf("job %d could start %s", m.Ticket.Job, when(m.Start))
}

func when(t market.Time) string {
	if t == market.Never {
		return "at an unknown time"
	}
	return fmt.Sprintf("at %.3f s", t.Seconds())
}
