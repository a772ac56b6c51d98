package trace

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

type dateOrder int

const (
	orderUnknown dateOrder = iota
	dayFirst
	monthFirst
)

var (
	errNotDate = errors.New("is not a time, such as 90, 1706711400 or 2024-01-31T14:30:00")
	yearLast   = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b(.*)$`)
)

// dateLayouts fit a date once it is in capitals and without commas, and a final year has moved to the front.
var dateLayouts = sync.OnceValue(func() (layouts []string) {
	for _, day := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006"} {
		for _, hour := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", "-15:04:05", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				layouts = append(layouts, day+hour+zone)
			}
		}
		layouts = append(layouts, day)
	}
	return append(layouts, time.ANSIC, "Mon Jan 2 15:04:05 UTC 2006", "20060102T150405", "20060102T150405Z")
})

// moment reads a date as seconds since 1970, and a duration as seconds since the trace began.
func (n *notation) moment(text string, unit float64) (float64, error) {
	if n.layout != "" {
		if t, err := time.ParseInLocation(n.layout, text, time.UTC); err == nil {
			return epochSeconds(t), nil
		}
	}
	if seconds, err := n.duration(text, unit); !errors.Is(err, errNotDuration) {
		return seconds, err
	}
	return n.date(text)
}

// date takes a time without a zone as UTC, so that the result is the same on every machine.
func (n *notation) date(text string) (float64, error) {
	text = strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ", ", " "))), " ")
	if m := yearLast.FindStringSubmatch(text); m != nil {
		day, err := n.yearFirst(m[1], m[3], m[4], m[2])
		if err != nil {
			return 0, err
		}
		text = day + m[5]
	}
	if t, err := time.ParseInLocation(n.layout, text, time.UTC); err == nil {
		return epochSeconds(t), nil
	}
	for _, layout := range dateLayouts() {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			n.layout = layout
			return epochSeconds(t), nil
		}
	}
	return 0, errNotDate
}

func epochSeconds(t time.Time) float64 {
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9
}

// yearFirst rewrites a date such as 31/01/2024. Those written with points have the day first.
func (n *notation) yearFirst(first, second, year, mark string) (string, error) {
	if len(year) == 2 {
		t, err := time.Parse("06", year)
		if err != nil || mark == "-" {
			return "", errors.New("does not show which part is the year; write dates as 2024-01-31")
		}
		year = strconv.Itoa(t.Year())
	}
	day, _ := strconv.Atoi(first)
	month, _ := strconv.Atoi(second)
	shown := n.order
	switch {
	case day > 12, mark == ".":
		shown = dayFirst
	case month > 12:
		shown = monthFirst
	case shown == orderUnknown && day != month:
		return "", ambiguityError("could have the day or the month first; write dates as 2024-01-31")
	}
	if n.order != orderUnknown && shown != n.order {
		return "", errors.New("has day and month in another order than the dates before it; write dates as 2024-01-31")
	}
	if n.order = shown; shown == monthFirst {
		day, month = month, day
	}
	return fmt.Sprintf("%s-%d-%d", year, month, day), nil
}
