package trace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// names starts a row with the cells that are text in every dialect.
func (t *table) names() row {
	return row{id: t.text(t.roles[roleID]), kind: t.text(t.roles[roleType]), user: t.text(t.roles[roleUser]), partition: t.text(t.roles[rolePartition])}
}

func (t *table) cell(c column) string {
	return strings.TrimSpace(strings.TrimRight(t.current[c.index], "\x00"))
}

func (t *table) text(columns []column) string {
	for _, c := range columns {
		if text := t.cell(c); text != "" && text != "-1" {
			return text
		}
	}
	return ""
}

var noValue = []string{"", "-", "unknown", "none", "null", "(null)", "na", "n/a", "nan", "nat", "unlimited", "infinite", "inf", "partition_limit", "invalid"}

// value returns the first positive value that the columns give, or else zero or unknown.
func (t *table) value(columns []column, read func(text string, unit float64) (float64, error)) float64 {
	best := float64(unknown)
	for _, c := range columns {
		text := t.cell(c)
		if !startsWithDigit(text) && slices.Contains(noValue, strings.ToLower(text)) {
			continue
		}
		x, err := read(text, c.unit)
		if err == nil && math.IsInf(x, 0) {
			err = errors.New("is too large")
		}
		if err != nil {
			t.reject(c, err)
			return unknown
		}
		if best = max(best, x); best > 0 {
			break
		}
	}
	return best
}

func (t *table) reject(c column, err error) {
	if t.fault == nil || isAmbiguous(t.fault) && !isAmbiguous(err) {
		t.fault = fmt.Errorf("%s is %.40q, which %w", t.titles[c.index], t.cell(c), err)
	}
}

// startToEnd is the run time of a row that gives none of its own.
func (t *table) startToEnd() float64 {
	start, end := t.value(t.roles[roleStart], t.moment), t.value(t.roles[roleEnd], t.moment)
	// In a log of dates, a start in 1970 means never.
	if start < 0 || end < 0 || start < firstEpoch && end >= firstEpoch {
		return unknown
	}
	return between(start, end)
}

// between rounds away what a float64 adds to the difference of two dates.
func between(from, to float64) float64 { return math.Round((to-from)*1e6) / 1e6 }

func startsWithDigit(text string) bool { return text != "" && text[0]-'0' <= 9 }

func (t *table) submitTime(text string, unit float64) (float64, error) {
	seconds, err := t.moment(text, unit)
	if err == nil && unit == 0 && seconds > 2*horizon {
		return 0, errors.New("is more than 200 years; if it is in milliseconds, name the column submit_ms")
	}
	if err == nil && unit == 0 {
		t.serials.observe(seconds, text, t.line)
	}
	return seconds, err
}

// serialDates watches for a column of days since 1900, which is how a spreadsheet saves unformatted dates.
type serialDates struct {
	refuted bool
	example string
	line    int
}

func (s *serialDates) observe(x float64, text string, line int) {
	const year1990, year2060 = 32874, 58441
	whole := func(x, within float64) bool { return math.Abs(float64(x)-math.Round(x)) < within }
	if x > 0 && x < year1990 || x > year2060 {
		s.refuted = true
	} else if s.example == "" && !whole(x*1000, 1e-4) && whole(x*86400, 0.05) {
		s.example, s.line = text, line
	}
}

func (s *serialDates) check(path string) error {
	if s.example == "" || s.refuted {
		return nil
	}
	return input.Errorf(path, s.line, "the submit time %s could be seconds or a spreadsheet's date; "+
		"save the dates as text, or name the column submit_s or submit_days", s.example)
}
