package machine

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	clockPattern = regexp.MustCompile(`^(\d\d?)(?:[:.h]?(\d\d)|h)?(am|pm)?$`)
	fullySpelt   = regexp.MustCompile(`^\d\d:\d\d-\d\d:\d\d$`)
	namedTimes   = map[string]string{"noon": "12pm", "midnight": "12am"}
)

// A clockTime is a time of day, with what its spelling tells about it.
type clockTime struct {
	minute     int
	twelveHour bool // it has am or pm
	eitherHalf bool // like "8" or "8:30", but not "08:30" or "18"
}

func startsWithTime(word string) bool {
	first, _, _ := strings.Cut(word, "-")
	return '0' <= word[0] && word[0] <= '9' || namedTimes[first] != ""
}

// parseTimes reads a range such as "18:00-08:00" into a period without days.
func parseTimes(word string) (period, error) {
	from, to, _ := strings.Cut(word, "-")
	if to == "" {
		return period{}, fmt.Errorf("%q has no end; %s", word, hoursExample)
	}
	start, err := parseClock(from)
	if err != nil {
		return period{}, err
	}
	end, err := parseClock(to)
	if err != nil {
		return period{}, err
	}
	p := period{start: start.minute % minutesPerDay, end: end.minute}
	if p.end == 0 {
		p.end = minutesPerDay
	}
	// Guessing wrong at "9-5" or "6-8pm" would lend the machine while its owner needs it.
	likeOfficeHours := start.eitherHalf && end.eitherHalf && end.minute < start.minute && !fullySpelt.MatchString(word)
	switch {
	case likeOfficeHours || start.eitherHalf && end.twelveHour || start.twelveHour && end.eitherHalf:
		return p, fmt.Errorf("%q could be read in two ways: give both times am or pm, or write them like 08:00 and 20:00", word)
	case p.start == p.end:
		return p, fmt.Errorf(`%q ends when it starts; for a whole day write "all day"`, word)
	}
	return p, nil
}

func parseClock(word string) (clockTime, error) {
	named, isNamed := namedTimes[word]
	if isNamed {
		word = named
	}
	parts := clockPattern.FindStringSubmatch(word)
	if parts == nil {
		return clockTime{}, fmt.Errorf("%q is not a time; %s", word, hoursExample)
	}
	hour, minute, half := int(number(parts[1])), int(number(parts[2])), parts[3]
	onDial := 1 <= hour && hour <= 12
	switch {
	case minute > 59:
		return clockTime{}, fmt.Errorf("%q is not a time: minutes go up to 59", word)
	case half != "" && !onDial:
		return clockTime{}, fmt.Errorf("%q is not a time: with %s, hours go from 1 to 12", word, half)
	case hour*60+minute > minutesPerDay:
		return clockTime{}, fmt.Errorf("%q is not a time: a day ends at 24:00", word)
	case half == "am":
		hour %= 12
	case half == "pm":
		hour = hour%12 + 12
	}
	return clockTime{
		minute:     hour*60 + minute,
		twelveHour: half != "" && !isNamed,
		eitherHalf: half == "" && onDial && word[0] != '0',
	}, nil
}
