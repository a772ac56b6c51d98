package protocols

// What passes between the parts of a grid that has several coordinators.

import (
	"fmt"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Session is a broker's leave for a coordinator to award its requests. A broker that gives one up
// waits until LeaseEnd has passed before it asks elsewhere, so no job can be sold twice.
type Session struct {
	// Began names the session. A later one replaces it.
	Began    market.Time `json:"began"`
	LeaseEnd market.Time `json:"lease_end"`
}

// Probe asks whether a coordinator is there, and extends the sender's session if it has one.
type Probe struct {
	Header
	Session Session `json:"session,omitzero"`
}

// Alive answers a Probe.
type Alive struct {
	Header
	// Void names the probed session if the coordinator does not hold its requests any more.
	Void market.Time `json:"void,omitzero"`
}

// Referral gives a waiting job back to its broker, and says where to ask next. It serves the
// hand-off between coordinators, delegation, and migration between sites.
type Referral struct {
	Header
	market.Attempt
	To *Agent `json:"to"`
	// ToQueue says that To is a manager, not a coordinator.
	ToQueue bool        `json:"to_queue,omitempty"`
	TakenUp market.Time `json:"taken_up"`
}

// History is where a job has been, which keeps it from bouncing.
type History struct {
	Visited []*Agent `json:"visited"`
	Moves   int      `json:"moves"`
	// TakenUp is when the first of them took it up.
	TakenUp market.Time `json:"taken_up"`
}

// LoadQuery asks a coordinator how busy its sites are.
type LoadQuery struct{ Header }

// LoadReport has a Load for each type of resource, and first one for all together.
type LoadReport struct {
	Header
	Loads []Load `json:"loads"`
}

// Load is the state of the market for one type of resource.
type Load struct {
	Type  string `json:"type"`
	Cores int    `json:"cores"`
	// Wanted is the cores that are in use or waited for.
	Wanted int `json:"wanted"`
	// Widest is the resource with the most cores, as if idle.
	Widest market.Lot `json:"widest"`
}

// OutlookQuery asks a manager when it could run more jobs. A coordinator passes it on: from its own
// manager to its peers, and from a peer to its least loaded manager.
type OutlookQuery struct {
	Header
	Origin *Agent `json:"origin"`
}

// Outlooks tells the origin of an [OutlookQuery] when each resource frees up after the jobs now queued.
type Outlooks struct {
	Header
	Outlooks []market.Outlook `json:"outlooks"`
}

// Seek asks a searcher to look beyond its own directory.
type Seek struct {
	Header
	market.Attempt
	Claim market.Claim `json:"claim"`
}

// Hit is a resource of another coordinator's that can serve a job, or could at its cost.
type Hit struct {
	Coordinator *Agent `json:"coordinator"`
	Listing
}

// Sought answers a Seek with the hits, in the order in which they came.
type Sought struct {
	Header
	market.Attempt
	Hits []Hit `json:"hits"`
	// Final says that the job is to fail if there are none: the search is by design a limited one.
	Final bool `json:"final,omitempty"`
}

// Query asks another searcher for a hit. While Hops is above zero, one that has none passes it on to
// its neighbours and stays silent.
type Query struct {
	Header
	Origin *Agent       `json:"origin"`
	Claim  market.Claim `json:"claim"`
	Hops   int          `json:"hops,omitempty"`
	// Lasts is how long the origin waits, and so how long a repeat must be recognised.
	Lasts time.Duration `json:"lasts"`
}

// QueryAnswer goes straight to the origin of a Query. Without a hit it is a refuse.
type QueryAnswer struct {
	Header
	Hit *Hit `json:"hit,omitempty"`
}

type (
	// ProfileQuery asks a neighbour for all that its coordinator has.
	ProfileQuery struct{ Header }
	// Profile answers a ProfileQuery.
	Profile struct {
		Header
		Hits []Hit `json:"hits"`
	}
)

// OverlayNote carries a note of the protocol that keeps the searchers' overlay up.
type OverlayNote struct {
	Header
	Note interface{ Gist() string } `json:"note"`
}

// Performative implements [Message].
func (*Probe) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*Alive) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*Referral) Performative() Performative { return ActRefuse }

// Performative implements [Message].
func (*LoadQuery) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*LoadReport) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*OutlookQuery) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*Outlooks) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*Seek) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*Sought) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*Query) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*ProfileQuery) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*Profile) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*OverlayNote) Performative() Performative { return ActInform }

// Performative implements [Message].
func (m *QueryAnswer) Performative() Performative {
	if m.Hit == nil {
		return ActRefuse
	}
	return ActInform
}

// Gist implements [Message].
func (*Probe) Gist() string { return "are you there?" }

// Gist implements [Message].
func (m *Referral) Gist() string { return fmt.Sprintf("take %v to %s", m.Attempt, m.To.Name) }

// Gist implements [Message].
func (*LoadQuery) Gist() string { return "how loaded are you?" }

// Gist implements [Message].
func (m *OutlookQuery) Gist() string { return "who could take jobs from " + m.Origin.Name + "?" }

// Gist implements [Message].
func (*Outlooks) Gist() string { return "when its cores come free" }

// Gist implements [Message].
func (m *Seek) Gist() string { return fmt.Sprintf("who elsewhere could run %v?", m.Attempt) }

// Gist implements [Message].
func (m *Sought) Gist() string { return fmt.Sprintf("sellers found elsewhere: %d", len(m.Hits)) }

// Gist implements [Message].
func (m *Query) Gist() string { return fmt.Sprintf("who could run job %d?", m.Claim.Job.ID) }

// Gist implements [Message].
func (*ProfileQuery) Gist() string { return "what do you have?" }

// Gist implements [Message].
func (m *Profile) Gist() string { return fmt.Sprintf("resources: %d", len(m.Hits)) }

// Gist implements [Message].
func (m *OverlayNote) Gist() string { return m.Note.Gist() }

// Gist implements [Message].
func (m *Alive) Gist() string {
	if m.Void != 0 {
		return "here, but without your requests"
	}
	return "here"
}

// Gist implements [Message].
func (m *LoadReport) Gist() string {
	if len(m.Loads) == 0 {
		return "no cores"
	}
	return fmt.Sprintf("%d of %s wanted", m.Loads[0].Wanted, cores(m.Loads[0].Cores))
}

// Gist implements [Message].
func (m *QueryAnswer) Gist() string {
	if m.Hit == nil {
		return "none here"
	}
	return m.Hit.Seller.Name
}
