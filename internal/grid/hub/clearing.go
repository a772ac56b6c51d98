package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Each hub enters the charges for its guests, as their own hub reports them.

// sendCharges tells a peer what this hub's users have paid for work there, after the entries that it has.
func (h *Hub) sendCharges(c *call) ([]store.Clearing, error) {
	after, _ := strconv.ParseInt(c.URL.Query().Get("after"), 10, 64)
	return h.store.Clearings(c.login.Name, after)
}

// collectCharges enters a peer's payments in this hub's ledger, so that the two agree.
func (h *Hub) collectCharges(ctx context.Context, p *peer) error {
	var entries []store.Clearing
	if err := p.client.Call(ctx, http.MethodGet, fmt.Sprintf("/peer/charges?after=%d", p.record.Cleared), nil, &entries); err != nil || len(entries) == 0 {
		return err
	}
	record := p.record
	record.Cleared = entries[len(entries)-1].Number
	entries = slices.DeleteFunc(entries, func(e store.Clearing) bool {
		worker := h.memberNamed(e.Worker)
		return !p.owns(e.Task) || e.Amount < 0 || e.Amount > MostFunds || worker == nil || worker.Role != portal.Worker
	})
	h.mu.Lock()
	total := p.member.Spent
	h.mu.Unlock()
	for _, e := range entries {
		if total = total.Plus(e.Amount); total > 10*MostFunds {
			return errors.New("it reports having paid more than can be counted")
		}
	}
	entered, err := h.store.Clear(p.member.Name, record, entries)
	if err != nil {
		return err
	}
	p.record = record
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range entered {
		charge(p.member, h.member(e.Worker), e.Amount)
	}
	return nil
}
