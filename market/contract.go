package market

// Mechanism is the way in which a job got its resource.
type Mechanism uint8

const (
	// ByTender means that sellers competed for the job.
	ByTender Mechanism = iota + 1
	// ByAuction means that buyers competed for the cores.
	ByAuction
	// ByFirstOffer means that the job went to the first seller to answer, at its ask.
	ByFirstOffer
	// ByDispatch means that the job was sent to the best advert, at its ask.
	ByDispatch
	// ByQueue means that the job waited in a site's own queue.
	ByQueue
)

var mechanismNames = []string{"", "tender", "auction", "first-offer", "dispatch", "queue"}

func (m Mechanism) String() string { return mechanismNames[m] }

// MarshalText writes the mechanism's name.
func (m Mechanism) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// Outcome is the way in which an attempt ended.
type Outcome uint8

const (
	// Completed means that the job ran to its end.
	Completed Outcome = iota + 1
	// Killed means that it was stopped at its time limit.
	Killed
	// Failed means that it ran and reported an error.
	Failed
	// Lost means that its lease ran out, so its result is unknown.
	Lost
	// Cancelled means that its user withdrew it.
	Cancelled
	// Rejected means that no resource could serve it.
	Rejected
	// Expired means that its patience ran out before it started.
	Expired
)

var outcomeNames = []string{"", "completed", "killed", "failed", "lost", "cancelled", "rejected", "expired"}

func (o Outcome) String() string { return outcomeNames[o] }

// MarshalText writes the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// Balance is the state of the market for one type of resource, when a job of that type can start.
type Balance struct {
	// Supply is the free cores on offer, and Demand the cores that waiting requests want.
	Supply int `json:"supply"`
	Demand int `json:"demand"`
	// Sellers is the number of managers found with room for the job.
	Sellers int `json:"sellers"`
}

// Handling times a negotiation: when the request was taken up, and when it was answered.
type Handling struct {
	TakenUp  Time `json:"taken_up"`
	Answered Time `json:"answered"`
}

// Contract binds one attempt at a job to a resource, at a price that no later bid changes.
type Contract struct {
	Job      *Job      `json:"job"`
	Number   int       `json:"attempt"`
	Resource *Resource `json:"resource"`
	Price    Rate      `json:"price"`
	// Overhead is the factor of the price that is for moving data. The seller sets it.
	Overhead  Rate      `json:"overhead,omitempty"`
	Mechanism Mechanism `json:"mechanism"`
	// BestOffer says that, as far as the coordinator knew, no cheaper seller could have started
	// the job and no higher bid could have used the cores.
	BestOffer bool     `json:"best_offer"`
	Handling  Handling `json:"handling"`
}

// Attempt names the attempt that the contract is for.
func (c *Contract) Attempt() Attempt { return Attempt{c.Job.ID, c.Number} }

// Charge returns what the buyer pays for running from start to finish, and what that cost the owner.
func (c *Contract) Charge(start, finish Time) (price, cost Money) {
	used := CoreHours(c.Job.Cores, finish.Sub(start)) * c.Resource.Pace()
	return min((c.Price / max(c.Overhead, 1)).For(used), c.Job.Value), c.Resource.UnitCost().For(used)
}
