package store

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Peer is what a hub keeps of another.
type Peer struct {
	// Login is this hub's there. Issued is the peer's here, kept by the hub that joined so as to hand it over.
	Login  portal.Login  `json:"login"`
	Issued *portal.Login `json:"issued,omitempty"`
	// Cleared is the number of the last of its payments that is in this hub's ledger.
	Cleared int64 `json:"cleared"`
}

const setPeer = "UPDATE members SET peer = ? WHERE name = ?"

// SetPeer stores that a member is that hub.
func (h *Hub) SetPeer(name string, p Peer) error {
	return h.write(func(tx *transaction) { tx.exec(setPeer, asJSON{p}, name) })
}

// Clearing is a payment for a task that ran on a worker of another hub.
type Clearing struct {
	Number int64        `json:"number"`
	Task   market.JobID `json:"task"`
	At     market.Time  `json:"at"`
	Worker string       `json:"worker"`
	Amount market.Money `json:"amount"`
}

// Clearings returns the next of the payments to a peer, in order.
func (h *Hub) Clearings(peer string, after int64) ([]Clearing, error) {
	return collect(h.database, func(c *Clearing) []any { return []any{&c.Number, &c.Task, &c.At, &c.Worker, &c.Amount} },
		"SELECT number, task, at, worker, amount FROM clearings JOIN charges USING (task) WHERE number > ? AND payee = ? ORDER BY number LIMIT 5000", after, peer)
}

// Clear enters a peer's payments together with its record, and returns those that were new.
func (h *Hub) Clear(name string, p Peer, payments []Clearing) (entered []Clearing, err error) {
	err = h.write(func(tx *transaction) {
		for _, c := range payments {
			var known bool
			if tx.scan(&known, "SELECT count(*) FROM charges WHERE task = ?", c.Task); !known {
				tx.exec(insertCharge, c.Task, c.At, name, c.Worker, c.Amount)
				entered = append(entered, c)
			}
		}
		tx.exec(setPeer, asJSON{p}, name)
	})
	return entered, err
}
