package agents

import (
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Host is the world as one agent sees it.
type Host interface {
	Now() market.Time
	// WakeAt has an [Alarm] sent to the agent at time t, behind the messages that reached it by then.
	// The host may drop an alarm that was asked for before.
	WakeAt(t market.Time)
	NewID() uuid.UUID
	// NewRandom returns a stream of random numbers for the agent alone.
	NewRandom() *rand.Rand
	Logger() *zerolog.Logger
}

// Alarm tells an agent that the time it asked to be woken at has come.
type Alarm market.Time

// Timing sets how long agents wait for each other. All agents of a grid use the same.
type Timing struct {
	// Timeout is how long a coordinator waits for proposals and quotes. It waits longer while
	// answers are seen to take longer.
	Timeout time.Duration `json:"timeout"`
	// Lease is how long a contract lasts unless it is renewed. Clocks must agree to within a quarter of it.
	//
	// Zero says that the host loses, repeats and reorders no message. Contracts then never lapse,
	// and nothing is renewed, confirmed or sent twice.
	Lease time.Duration `json:"lease"`
}

// DefaultTimeout suits any network that real sites are joined by.
const DefaultTimeout = 30 * time.Second

// upkeep is the period of renewals and repeats: several fit in a lease, so that one loss is harmless.
func (t Timing) upkeep() time.Duration { return min(t.Lease/8, t.Timeout) }

// leaseFrom returns the end of a lease granted now, or zero where contracts never lapse.
func (t Timing) leaseFrom(now market.Time) market.Time {
	if t.Lease == 0 {
		return 0
	}
	return now.Add(t.Lease)
}

// Identity is what every agent is made with.
type Identity struct {
	Self   *protocols.Agent
	Host   Host
	Timing Timing
	// Journal may be nil where the agent never crashes, and Spares anywhere.
	Journal Journal
	Spares  *Spares
}
