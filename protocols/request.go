package protocols

import (
	"fmt"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Request asks a coordinator to place a job, or a manager to queue it.
type Request struct {
	Header
	Job    *market.Job `json:"job"`
	Number int         `json:"attempt"`
	// Bid is the opening bid. It stands until a [Bid] replaces it.
	Bid market.Rate `json:"bid"`
	// Learning says that the bid may change with the news, which asks for a [Bulletin].
	Learning bool `json:"learning,omitempty"`
	// Short says that funds hold the bid down, which asks for an [Agree] if it meets no ask.
	Short bool `json:"short,omitempty"`
	// Session says until when the job may be held or run, unless that is extended. A manager needs only its LeaseEnd.
	Session Session `json:"session,omitzero"`
	// History is nil unless the job has been referred here.
	History *History `json:"history,omitempty"`
}

// Attempt names the attempt that is asked for.
func (m *Request) Attempt() market.Attempt { return market.Attempt{Job: m.Job.ID, Number: m.Number} }

// Agree tells a broker that its request stands although no resource can serve it at present,
// or, with no Reason, that one can again. A request that simply waits its turn gets none.
type Agree struct {
	Header
	market.Attempt
	Reason string `json:"reason,omitempty"`
}

// Bid replaces the standing bid of a request that is still waiting.
type Bid struct {
	Header
	market.Attempt
	Bid market.Rate `json:"bid"`
}

// Awarded tells a broker which manager has its job.
type Awarded struct {
	Header
	market.Attempt
	Manager  *Agent      `json:"manager"`
	Price    market.Rate `json:"price"`
	LeaseEnd market.Time `json:"lease_end,omitzero"`
}

// Declined ends a request whose job never started. It is a refuse if the job was rejected,
// the inform that answers a [Cancel], and otherwise a failure.
type Declined struct {
	Header
	market.Attempt
	Outcome  market.Outcome  `json:"outcome"`
	Reason   string          `json:"reason"`
	Handling market.Handling `json:"handling"`
}

// Assign asks a manager to put a job into its queue. It picks the resource itself.
type Assign struct {
	Header
	Award
}

// Cancel withdraws a request from a coordinator, or stops a job at a manager.
type Cancel struct {
	Header
	market.Attempt
}

// Result tells a broker how its job ended. It is an inform if the job completed or was cancelled,
// and otherwise a failure.
type Result struct {
	Header
	Contract *market.Contract `json:"contract"`
	Outcome  market.Outcome   `json:"outcome"`
	Start    market.Time      `json:"start"`
	Finish   market.Time      `json:"finish"`
	// Suspended is the part of that time for which the job did not run.
	Suspended time.Duration `json:"suspended,omitempty"`
	// Output is whatever the back end returned.
	Output any `json:"output,omitempty"`
}

// Renew asks a broker to extend the leases of all its jobs at one manager.
type Renew struct {
	Header
	Attempts []market.Attempt `json:"attempts"`
}

// Renewed extends the leases that the broker still wants.
type Renewed struct {
	Header
	Attempts []market.Attempt `json:"attempts"`
	LeaseEnd market.Time      `json:"lease_end"`
	// Over lists the attempts that it has given up.
	Over []market.Attempt `json:"over,omitempty"`
}

// Performative implements [Message].
func (*Request) Performative() Performative { return ActRequest }

// Performative implements [Message].
func (*Assign) Performative() Performative { return ActRequest }

// Performative implements [Message].
func (*Agree) Performative() Performative { return ActAgree }

// Performative implements [Message].
func (*Bid) Performative() Performative { return ActPropose }

// Performative implements [Message].
func (*Awarded) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*Cancel) Performative() Performative { return ActCancel }

// Performative implements [Message].
func (*Renew) Performative() Performative { return ActRequest }

// Performative implements [Message].
func (*Renewed) Performative() Performative { return ActInform }

// Performative implements [Message].
func (m *Declined) Performative() Performative {
	if m.Outcome == market.Rejected {
		return ActRefuse
	}
	return ending(m.Outcome)
}

// Performative implements [Message].
func (m *Result) Performative() Performative { return ending(m.Outcome) }

func ending(o market.Outcome) Performative {
	if o == market.Completed || o == market.Cancelled {
		return ActInform
	}
	return ActFailure
}

// Gist implements [Message].
func (m *Request) Gist() string {
	return fmt.Sprintf("%v, %s, bid %.4g", m.Attempt(), cores(m.Job.Cores), m.Bid)
}

// Gist implements [Message].
func (m *Agree) Gist() string {
	if m.Reason == "" {
		return fmt.Sprintf("%v waits its turn", m.Attempt)
	}
	return fmt.Sprintf("%v waits: %s", m.Attempt, m.Reason)
}

// Gist implements [Message].
func (m *Awarded) Gist() string {
	return fmt.Sprintf("%v went to %s at %.4g", m.Attempt, m.Manager.Name, m.Price)
}

// Gist implements [Message].
func (m *Declined) Gist() string { return fmt.Sprintf("%v %v: %s", m.Attempt, m.Outcome, m.Reason) }

// Gist implements [Message].
func (m *Bid) Gist() string { return fmt.Sprintf("%v, bid %.4g", m.Attempt, m.Bid) }

// Gist implements [Message].
func (m *Assign) Gist() string { return fmt.Sprintf("queue %v", m.Contract.Attempt()) }

// Gist implements [Message].
func (m *Cancel) Gist() string { return m.String() }

// Gist implements [Message].
func (m *Result) Gist() string { return fmt.Sprintf("%v %v", m.Contract.Attempt(), m.Outcome) }

// Gist implements [Message].
func (m *Renew) Gist() string { return fmt.Sprintf("renew %v", m.Attempts) }

// Gist implements [Message].
func (m *Renewed) Gist() string { return fmt.Sprintf("renewed %v", m.Attempts) }

func cores(n int) string {
	if n == 1 {
		return "1 core"
	}
	return fmt.Sprintf("%d cores", n)
}
