package market

// How values are written in messages and stored facts, so that they read back exactly.

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/fixedpoint"
)

const creditDecimals = 6

// MarshalJSON writes m in credits.
func (m Money) MarshalJSON() ([]byte, error) {
	return fixedpoint.Append(make([]byte, 0, 24), int64(m), creditDecimals), nil
}

// UnmarshalJSON reads an amount in credits.
func (m *Money) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	n, err := fixedpoint.Parse(string(text), creditDecimals)
	*m = Money(n)
	return err
}

// JSON has no number for an infinite rate.
const infinite, negativeInfinite = `"Infinity"`, `"-Infinity"`

// MarshalJSON writes r as a number, or as the string "Infinity" or "-Infinity".
func (r Rate) MarshalJSON() ([]byte, error) {
	switch f := float64(r); {
	case math.IsNaN(f):
		return nil, fmt.Errorf("a rate is %v", f)
	case math.IsInf(f, 1):
		return []byte(infinite), nil
	case math.IsInf(f, -1):
		return []byte(negativeInfinite), nil
	default:
		return strconv.AppendFloat(make([]byte, 0, 24), f, 'g', -1, 64), nil
	}
}

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Rate) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case "null":
	case infinite:
		*r = Rate(math.Inf(1))
	case negativeInfinite:
		*r = Rate(math.Inf(-1))
	default:
		f, err := strconv.ParseFloat(string(text), 64)
		if err != nil {
			return fmt.Errorf("%.40s is not a rate", text)
		}
		*r = Rate(f)
	}
	return nil
}

// UnmarshalText reads a mechanism's name. The empty text is the zero value.
func (m *Mechanism) UnmarshalText(text []byte) error {
	return lookUp(m, "mechanism", mechanismNames, text)
}

// UnmarshalText reads an outcome's name. The empty text is the zero value.
func (o *Outcome) UnmarshalText(text []byte) error { return lookUp(o, "outcome", outcomeNames, text) }

func lookUp[T ~uint8](value *T, what string, names []string, name []byte) error {
	i := slices.Index(names, string(name))
	if i < 0 {
		return fmt.Errorf("unknown %s %.40q", what, name)
	}
	*value = T(i)
	return nil
}

// Valid reports whether m is one of the named mechanisms.
func (m Mechanism) Valid() bool { return m > 0 && int(m) < len(mechanismNames) }

// Valid reports whether o is one of the named outcomes.
func (o Outcome) Valid() bool { return o > 0 && int(o) < len(outcomeNames) }
