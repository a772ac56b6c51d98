package agents

// What agents must remember through a crash. Books, adverts and holds are not among it: a coordinator
// starts empty, and hears all that again.

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Journal keeps one agent's facts. Its host must store what the agent records while handling a
// message, and the ledger's transfers with it, before any message sent meanwhile leaves.
type Journal interface {
	// Record adds or replaces a fact: a [JobFact] or a [ContractFact].
	Record(key uint64, fact any)
	Erase(key uint64)
	// Facts returns them in order of their keys.
	Facts() []any
}

// JobFact is a broker's record of a job that has not ended.
type JobFact struct {
	Job                          *market.Job
	Attempt, Rejections, Retries int
	Conversation                 protocols.ConversationID
	Asked, Manager               *protocols.Agent
	History                      *protocols.History
	Cancelled                    bool
	Pledged, Escrow              market.Money
}

// ContractFact is a manager's record of an attempt whose end its broker has not confirmed.
type ContractFact struct {
	Contract *market.Contract
	Broker   *protocols.Agent
	Request  protocols.ConversationID
	// Result is nil until the job has run.
	Result *protocols.Result
}

func (b *Broker) remember(c *jobCase) {
	if b.Journal != nil {
		b.Journal.Record(uint64(c.job.ID), JobFact{
			c.job, c.attempt, c.rejections, c.retries, c.conversation, c.asked, c.manager, c.history, c.cancelled, c.pledged, c.escrow,
		})
	}
}

// restore takes up the jobs of an earlier life. It granted no lease that outlasts one granted now, so
// after that an attempt that nobody has renewed or reported is over.
func (b *Broker) restore() {
	if b.Journal == nil {
		return
	}
	var unfunded []*jobCase
	for _, fact := range b.Journal.Facts() {
		f := fact.(JobFact)
		c := &jobCase{
			job: f.Job, attempt: f.Attempt, rejections: f.Rejections, retries: f.Retries, conversation: f.Conversation,
			asked: f.Asked, manager: f.Manager, history: f.History, cancelled: f.Cancelled, wallet: b.walletOf(f.Job),
			purse: purse{pledged: f.Pledged, escrow: f.Escrow, bidding: f.Pledged > 0},
		}
		b.cases.put(c.job.ID, c)
		if c.wallet.patron.Funding != nil {
			b.mint(c.wallet)
		}
		b.ledger.Transfer(c.wallet.funds, c.wallet.pledged, c.pledged)
		b.ledger.Transfer(c.wallet.funds, c.wallet.escrow, c.escrow)
		if b.quote(c); c.bidding {
			c.wallet.bidding++
		}
		if c.bid = c.wanted; c.cancelled {
			b.cancelling = append(b.cancelling, c)
		}
		if c.asked == nil || b.neverRan(c) {
			unfunded = append(unfunded, c)
		} else {
			b.awaitLapse(c, b.Timing.leaseFrom(b.now))
		}
	}
	for _, c := range unfunded {
		if c.cancelled {
			b.endUnanswered(c, market.Cancelled, reasonCancelled)
		} else {
			b.requestWhenFunded(c)
		}
	}
}

func (m *Manager) remember(t *task, result *protocols.Result) {
	if m.Journal == nil {
		return
	}
	if result != nil {
		result = new(*result) // the host may be storing it while the courier numbers the message
	}
	m.Journal.Record(uint64(keyOf(t.contract.Attempt())), ContractFact{t.contract, t.broker, t.request, result})
}

// confirmed erases an attempt once its broker has heard the last of it.
func (m *Manager) confirmed(message protocols.Message) {
	switch msg := message.(type) {
	case *protocols.Result:
		m.Journal.Erase(uint64(keyOf(msg.Contract.Attempt())))
	case *protocols.Declined:
		m.Journal.Erase(uint64(keyOf(msg.Attempt)))
	case *protocols.Referral:
		m.Journal.Erase(uint64(keyOf(msg.Attempt)))
	}
}

// restore sends again the results of an earlier life, resumes the jobs that outlived it, and reports the others lost.
func (m *Manager) restore() {
	if m.Journal == nil {
		return
	}
	m.courier.confirmed = m.confirmed
	for _, fact := range m.Journal.Facts() {
		if f := fact.(ContractFact); f.Result != nil {
			m.deliver(new(*f.Result))
		} else if t := (&task{manager: m, contract: f.Contract, broker: f.Broker, request: f.Request}); !m.resumeTask(t) {
			m.decline(t, market.Lost, "its site crashed")
		}
	}
	m.renewLeases()
}
