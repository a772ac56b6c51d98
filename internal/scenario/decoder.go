package scenario

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// value is a node being decoded. The first fault goes into *err, and later calls do no harm.
type value struct {
	*node
	path string
	err  *error
}

// fields says what to do with each key of a mapping.
type fields map[string]func(value)

func hint[V any](word string, known map[string]V) string {
	return suggest.Hint(word, slices.Sorted(maps.Keys(known)))
}

func (v value) failf(format string, args ...any) {
	if *v.err != nil {
		return
	}
	cause := fmt.Errorf(format, args...)
	if v.path != "" {
		cause = fmt.Errorf("%s: %w", v.path, cause)
	}
	*v.err = &input.Error{Where: v.where, Line: v.line, Err: cause}
}

func (v value) check(err error) {
	if err != nil {
		v.failf("%w", err)
	}
}

// checkFile is check for the error from reading the file that v names. A line in that file says more than v's own.
func (v value) checkFile(err error) {
	if fault, ok := errors.AsType[*input.Error](err); ok && fault.Line > 0 && *v.err == nil {
		*v.err = err
	}
	v.check(err)
}

func (v value) at(n *node, key string) value {
	return value{n, strings.TrimPrefix(v.path+"."+key, "."), v.err}
}

// decode reads a mapping. A key with no value is as if it were absent.
func (v value) decode(known fields) {
	if v.kind != mapping && v.kind != empty {
		v.failf("expected keys and their values, such as %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		return
	}
	for _, c := range v.children {
		if read := known[c.key]; read == nil {
			value{c, v.path, v.err}.failf("unknown key %q; %s", c.key, hint(c.key, known))
		} else if c.kind != empty && *v.err == nil {
			read(v.at(c, c.key))
		}
	}
}

func (v value) require(keys ...string) {
	for _, key := range keys {
		if c := v.child(key); c == nil || c.kind == empty {
			v.failf("%s is missing", key)
		}
	}
}

// each reads a list into a slice.
func each[T any](v value, read func(value) T) (all []T) {
	for i, item := range v.items() {
		if *v.err == nil {
			all = append(all, read(v.at(item, strconv.Itoa(i))))
		}
	}
	return all
}

func (v value) string() string {
	if v.kind != scalar {
		v.failf("expected a single value")
	}
	return v.text
}

// keyword is one of a fixed set of words, in any letter case.
func (v value) keyword() string { return strings.ToLower(v.string()) }

func (v value) in(read unit) float64 {
	x, err := read(v.string())
	v.check(err)
	return x
}

func (v value) positive(read unit) float64 {
	x := v.in(read)
	if x <= 0 {
		v.failf("must be above 0")
	}
	return x
}

// count is a whole number of at least 1.
func (v value) count() int {
	x := v.in(units.Number)
	if x < 1 || x != math.Trunc(x) {
		v.failf("must be a whole number of at least 1, not %s", v.text)
	}
	return int(min(x, math.MaxInt32))
}

// countOr is a count, or the word that stands for a special one.
func (v value) countOr(word string, special int) int {
	if v.keyword() == word {
		return special
	}
	if _, err := units.Number(v.text); err != nil {
		v.failf("must be a number, or %s", word)
	}
	return v.count()
}

// oneOf looks a keyword up.
func oneOf[T any](v value, choices map[string]T) T {
	chosen, known := choices[v.keyword()]
	if !known {
		v.failf("unknown %s %q; %s", v.key, v.text, hint(v.text, choices))
	}
	return chosen
}

func (v value) duration() time.Duration {
	s := v.in(units.Seconds)
	if s < 0 {
		v.failf("must not be negative")
	}
	return market.Seconds(max(s, 0))
}

func (v value) quantity(read unit) workload.Quantity {
	if v.kind == list {
		v.failf("expected a single value; for one of several, write choice(a, b, ...)")
	}
	q, err := parseQuantity(v.string(), read)
	v.check(err)
	return q
}

// labels reads a word, or choice(a, b, ...) of words.
func (v value) labels() []string {
	if name, arguments := splitCall(v.string()); name == "choice" {
		return arguments
	}
	return []string{v.text}
}
