package machine

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const minutesPerDay = 24 * 60

// Hours are the times of the week at which an owner lends a machine. The zero value is always.
type Hours struct{ periods []period }

// A period begins on each of its days. It runs into the next morning if it ends before it starts.
type period struct {
	days       daySet
	start, end int // minutes after midnight; start is below minutesPerDay, and end above 0
}

// A daySet has a bit for each day, Monday's the lowest.
type daySet uint8

const (
	weekdays daySet = 0b0011111
	weekend  daySet = 0b1100000
	everyDay        = weekdays | weekend
)

var dayNames = [7]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

func (s daySet) has(day int) bool { return s&(1<<(day%7)) != 0 }

// Open reports whether t, by the clock of its own time zone, is within the hours.
func (h Hours) Open(t time.Time) bool {
	today, minute := (int(t.Weekday())+6)%7, t.Hour()*60+t.Minute()
	yesterday := today + 6
	return len(h.periods) == 0 || slices.ContainsFunc(h.periods, func(p period) bool {
		switch {
		case p.start < p.end:
			return p.days.has(today) && p.start <= minute && minute < p.end
		case minute < p.end:
			// "mon-fri 18-8, sat-sun" is not meant to close from Sunday midnight to Monday morning.
			return p.days.has(yesterday) || p.days.has(today) && h.openUntilMidnight(yesterday)
		default:
			return p.days.has(today) && p.start <= minute
		}
	})
}

func (h Hours) openUntilMidnight(day int) bool {
	return slices.ContainsFunc(h.periods, func(p period) bool { return p.days.has(day) && p.end == minutesPerDay })
}

// String gives the hours in a form that [ParseHours] reads.
func (h Hours) String() string {
	if len(h.periods) == 0 {
		return "always"
	}
	var parts []string
	for i, p := range h.periods {
		times := fmt.Sprintf("%02d:%02d-%02d:%02d", p.start/60, p.start%60, p.end/60, p.end%60)
		allDay := p.end-p.start == minutesPerDay
		switch {
		case allDay && i == len(h.periods)-1:
			parts = append(parts, p.days.String())
		case allDay:
			parts = append(parts, p.days.String()+" all day")
		case p.days == everyDay && (i == 0 || h.periods[i-1].days == everyDay):
			parts = append(parts, times)
		default:
			parts = append(parts, p.days.String()+" "+times)
		}
	}
	return strings.Join(parts, ", ")
}

func (s daySet) String() string {
	if s == everyDay {
		return "daily"
	}
	var runs []string
	for day := 0; day < 7; day++ {
		if !s.has(day) {
			continue
		}
		run := dayNames[day][:3]
		if first := day; day < 6 && s.has(day+1) {
			for day < 6 && s.has(day+1) {
				day++
			}
			run = dayNames[first][:3] + "-" + dayNames[day][:3]
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, " ")
}
