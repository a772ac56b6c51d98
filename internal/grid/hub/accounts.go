package hub

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// MostFunds keeps the sum of many users' funds within what money can count.
const MostFunds = 10_000_000_000 * market.Credit

func (m *member) account() portal.Account {
	return portal.Account{
		Name: m.Name, Role: m.Role, Granted: m.Granted.Credits(), Spent: m.Spent.Credits(), Earned: m.Earned.Credits(),
		Balance: (m.Granted + m.Earned - m.Spent).Credits(), Charges: m.Charges,
	}
}

// charge shows a payment that has been stored. The caller holds the lock.
func charge(payer, payee *member, amount market.Money) {
	payer.Spent, payer.Charges = payer.Spent+amount, payer.Charges+1
	payee.Earned, payee.Charges = payee.Earned+amount, payee.Charges+1
}

func (h *Hub) listAccounts(c *call) ([]portal.Account, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := []portal.Account{c.login.member.account()}
	for _, m := range h.members {
		if c.login.Role == portal.Owner && m != c.login.member {
			all = append(all, m.account())
		}
	}
	slices.SortFunc(all[1:], func(a, b portal.Account) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name)) })
	return all, nil
}

func (h *Hub) grant(_ *call, g portal.Grant) (portal.Account, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	h.mu.Lock()
	m, amount := h.member(g.Name), market.Credits(g.Amount)
	tooMuch := m != nil && (m.Granted-m.Spent).Plus(amount) > MostFunds
	h.mu.Unlock()
	switch {
	case m == nil || m.Role != portal.User:
		return portal.Account{}, refuse(http.StatusNotFound, "no user named %q has joined", g.Name)
	case amount <= 0 || tooMuch:
		return portal.Account{}, refuse(http.StatusBadRequest, "a grant must be above zero, and leave the user with at most %v credits", MostFunds)
	}
	if err := h.store.Grant(h.clock.Now(), m.Name, amount); err != nil {
		return portal.Account{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m.Granted += amount
	h.tell(h.broker, agents.Grant{Patron: &m.patron, User: m.Name, Amount: amount})
	return m.account(), nil
}
