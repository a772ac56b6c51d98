package market

import (
	"errors"
	"math"
	"strconv"
)

// Money is an amount in millionths of a credit.
type Money int64

const (
	// Credit is the unit in which users state values and costs.
	Credit Money = 1_000_000
	// MaxMoney is about nine million million credits, and stands for any amount too large to count.
	MaxMoney Money = math.MaxInt64
)

// ErrOverflow reports an amount that Money cannot hold.
var ErrOverflow = errors.New("an amount of money exceeds 9e12 credits; state values and costs in a larger unit")

// Credits converts c credits to Money, or to MaxMoney where that would overflow.
func Credits(c float64) Money {
	if m := math.Round(c * float64(Credit)); m < float64(MaxMoney) {
		return Money(m)
	}
	return MaxMoney
}

// Credits returns m in credits.
func (m Money) Credits() float64 { return float64(m) / float64(Credit) }

// Plus adds two amounts that are not negative. It returns MaxMoney where that would overflow.
func (m Money) Plus(n Money) Money {
	if sum := m + n; sum >= m {
		return sum
	}
	return MaxMoney
}

func (m Money) String() string { return strconv.FormatFloat(m.Credits(), 'f', -1, 64) }

// Rate is a price in credits per core-hour.
type Rate float64

// For returns what the given core-hours come to at this rate.
func (r Rate) For(coreHours float64) Money { return Credits(float64(r) * coreHours) }
