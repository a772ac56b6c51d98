package main

// Flags whose values have units.

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// parsed is a flag that keeps the text it was given.
type parsed[T any] struct {
	into  *T
	text  string
	parse func(string) (T, error)
}

// flagOf sets into from a default, unless that is empty.
func flagOf[T any](into *T, byDefault string, parse func(string) (T, error)) *parsed[T] {
	p := &parsed[T]{into: into, parse: parse}
	if byDefault != "" && p.Set(byDefault) != nil {
		panic("bad default " + byDefault)
	}
	return p
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return "" }

func (p *parsed[T]) Set(text string) (err error) {
	*p.into, err = p.parse(text)
	p.text = text
	return err
}

var errNotPositive = errors.New("it must be above zero")

func parseSize(text string) (int64, error) {
	const largest = 1 << 60
	size, err := units.Bytes(text)
	_, noUnit := units.Number(text)
	switch {
	case err != nil:
		return 0, err
	case size <= 0:
		return 0, errNotPositive
	case noUnit == nil:
		return 0, fmt.Errorf("it needs a unit, such as %sMB or %[1]sGB", text)
	}
	return int64(min(size, largest)), nil
}

var clockTime = regexp.MustCompile(`^(?:(\d+)-)?(\d+):(\d\d):(\d\d)$`)

// parseDuration also takes Slurm's H:MM:SS and D-H:MM:SS.
func parseDuration(text string) (time.Duration, error) {
	seconds, err := units.Seconds(clockTime.ReplaceAllString(text, "0${1}d${2}h${3}m${4}s"))
	if err == nil && seconds <= 0 {
		err = errNotPositive
	}
	return market.Seconds(seconds), err
}

func parseCredits(text string) (float64, error) {
	credits, err := units.Number(text)
	if err == nil && credits < 0 {
		err = errors.New("it cannot be negative")
	}
	return credits, err
}

var arrayText = regexp.MustCompile(`^\s*(\d{1,15})\s*(?:-|–|\.\.)\s*(\d{1,15})\s*$`)

func parseArray(text string) (*portal.Range, error) {
	m := arrayText.FindStringSubmatch(text)
	if m == nil {
		return nil, errors.New("write the first and the last number, such as 1-100")
	}
	first, _ := strconv.Atoi(m[1])
	last, _ := strconv.Atoi(m[2])
	return &portal.Range{First: first, Last: last}, nil
}
