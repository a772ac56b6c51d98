package machine

import (
	"slices"
	"strings"
	"testing"
	"time"
)

var spellings = map[string]string{
	"":                             "always",
	"24/7":                         "always",
	"0-24":                         "always",
	"18:00-08:00":                  "18:00-08:00",
	"18-8":                         "18:00-08:00",
	"6pm-8am":                      "18:00-08:00",
	"from 6 P.M. to 8:30 a.m.":     "18:00-08:30",
	"1800 – 0800":                  "18:00-08:00",
	"18h-7h30":                     "18:00-07:30",
	"12am-12pm":                    "00:00-12:00",
	"noon-midnight":                "12:00-24:00",
	"midnight-6":                   "00:00-06:00",
	"12:00-10:00":                  "12:00-10:00",
	"Weekends":                     "sat-sun",
	"Saturdays and Sundays":        "sat-sun",
	"fri-mon":                      "mon fri-sun",
	"MON-FRI 18:00-08:00, sat-sun": "mon-fri 18:00-08:00, sat-sun",
	"weekdays: 18-8 and weekends":  "mon-fri 18:00-08:00, sat-sun",
	"6pm-8am on weekdays; sat,sun": "mon-fri 18:00-08:00, sat-sun",
	"sat-sun, mon-fri 18-8":        "sat-sun all day, mon-fri 18:00-08:00",
	"weekends, 18-8":               "sat-sun all day, daily 18:00-08:00",
	"mon, wed,thurs 9-17":          "mon wed-thu 09:00-17:00",
	"mon-fri 12-13, 18-24":         "mon-fri 12:00-13:00, mon-fri 18:00-24:00",
}

func TestHoursAsPeopleWriteThem(t *testing.T) {
	for text, want := range spellings {
		if hours, err := ParseHours(text); err != nil || hours.String() != want {
			t.Errorf("%q is read as %q (%v), want %q", text, hours, err, want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"18:00":             `"18:00" has no end`,
		"18-25":             "a day ends at 24:00",
		"18:60-8":           "minutes go up to 59",
		"18pm-8am":          "hours go from 1 to 12",
		"18-late":           `"late" is not a time`,
		"8-8":               "ends when it starts",
		"9-5":               "two ways",
		"6-8pm":             "two ways",
		"mon-fry 18-8":      `"mon-fry" is not a day`,
		"nights":            `"nights" is not a day`,
		"mon-wed, fri 9-17": `"mon-wed" could mean whole days`,
		",":                 "no days or times",
	} {
		if _, err := ParseHours(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestOpen(t *testing.T) {
	for text, moments := range map[string]map[string]bool{
		"":                      {"mon 12:00": true},
		"18-8":                  {"mon 17:59": false, "mon 18:00": true, "tue 00:00": true, "mon 07:59": true, "tue 08:00": false},
		"fri 22-6":              {"fri 05:00": false, "fri 23:00": true, "sat 05:00": true, "sat 23:00": false},
		"sun 22-6":              {"mon 05:00": true},
		"weekends":              {"fri 23:59": false, "sat 00:00": true, "sun 23:59": true, "mon 00:00": false},
		"mon-fri 18-8":          {"mon 03:00": false, "sat 03:00": true},
		"mon-fri 18-8, sat-sun": {"mon 03:00": true, "mon 08:00": false, "sat 12:00": true, "wed 12:00": false},
	} {
		hours, err := ParseHours(text)
		if err != nil {
			t.Fatal(err)
		}
		for moment, want := range moments {
			clock, _ := time.Parse("15:04", moment[4:])
			// 1 January 2024 was a Monday.
			at := time.Date(2024, 1, 1+dayNumber(moment[:3]), clock.Hour(), clock.Minute(), 0, 0, time.FixedZone("east", 9*3600))
			if hours.Open(at) != want {
				t.Errorf("%q on %s: open is %v", text, moment, !want)
			}
		}
	}
}

func FuzzParseHours(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		hours, err := ParseHours(text)
		if err != nil {
			return
		}
		if again, err := ParseHours(hours.String()); err != nil || !slices.Equal(again.periods, hours.periods) {
			t.Fatalf("%q prints as %q, which is read as %q (%v)", text, hours, again, err)
		}
		for minute := range 7 * minutesPerDay {
			if hours.Open(time.Unix(int64(minute)*60, 0).UTC()) {
				return
			}
		}
		t.Fatalf("%q is never open", text)
	})
}
