package market

import (
	"iter"
	"slices"
)

// Ledger keeps accounts by double entry: money only moves from one to another, so the balances always
// add up to zero. It is not safe for concurrent use. The zero value is ready.
type Ledger struct {
	byName   map[AccountName]*Account
	accounts []*Account
	overflow bool
}

// AccountName says whose an account is, and what for.
type AccountName struct {
	Kind  AccountKind
	Owner string
}

// AccountKind is the purpose of an account.
type AccountKind uint8

const (
	// Mint is where a user's funds and allowances come from. Its balance is negative.
	Mint AccountKind = iota
	// Funds are what a user can spend. Those of a user with no limit go negative.
	Funds
	// Pledged is what a user's standing bids could cost.
	Pledged
	// Escrow is held for a user's contracts, from award to settlement.
	Escrow
	// Earnings are a seller's.
	Earnings
)

// Account is one balance in a ledger.
type Account struct {
	AccountName
	balance Money
}

// Balance returns what is in the account.
func (a *Account) Balance() Money { return a.balance }

// Account returns the named account, which starts empty.
func (l *Ledger) Account(kind AccountKind, owner string) *Account {
	name := AccountName{kind, owner}
	a := l.byName[name]
	if a == nil {
		if l.byName == nil {
			l.byName = map[AccountName]*Account{}
		}
		a = &Account{AccountName: name}
		l.byName[name], l.accounts = a, append(l.accounts, a)
	}
	return a
}

// Transfer moves an amount that is not negative. One that would overflow a balance is not made,
// and Err reports it from then on.
func (l *Ledger) Transfer(from, to *Account, amount Money) {
	if from.balance-amount > from.balance || to.balance+amount < to.balance {
		l.overflow = true
		return
	}
	from.balance -= amount
	to.balance += amount
}

// Err returns [ErrOverflow] if a transfer could not be made.
func (l *Ledger) Err() error {
	if l.overflow {
		return ErrOverflow
	}
	return nil
}

// Accounts yields the accounts in the order in which they were opened.
func (l *Ledger) Accounts() iter.Seq[*Account] { return slices.Values(l.accounts) }
