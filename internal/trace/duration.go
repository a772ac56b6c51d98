package trace

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var secondsIn = map[string]float64{
	"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3,
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600,
	"d": 86400, "day": 86400, "days": 86400,
	"w": 604800, "week": 604800, "weeks": 604800,
}

var (
	errNotDuration = errors.New("is not a duration, such as 90, 01:30:00, 2-12:00:00 or 1h30m")
	durationPart   = regexp.MustCompile(`^(\d[\d.,]*)\s*([a-z]+),?\s*`)
)

// duration reads a length of time as seconds. A bare number counts in unit, or in seconds if that is zero.
func (n *notation) duration(text string, unit float64) (float64, error) {
	if seconds, ok := clock(text); ok && strings.Count(text, ":") == 1 && !strings.Contains(text, "-") {
		return 0, errors.New("could be hours and minutes or minutes and seconds; write HH:MM:SS")
	} else if ok {
		return seconds, nil
	}
	if x, err := n.number(text); !errors.Is(err, errNotNumber) {
		return x * cmp.Or(unit, 1), err
	}
	total := 0.0
	for rest := strings.TrimPrefix(strings.ToLower(text), "pt"); ; {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || secondsIn[part[2]] == 0 {
			return 0, errNotDuration
		}
		x, err := n.number(part[1])
		if err != nil {
			return 0, err
		}
		if total, rest = total+float64(x*secondsIn[part[2]]), rest[len(part[0]):]; rest == "" {
			return total, nil
		}
		// Python and pandas write "2 days, 1:30:00".
		if secondsIn[part[2]] == 86400 && strings.Count(rest, ":") == 2 {
			if seconds, ok := clock(rest); ok {
				return total + seconds, nil
			}
		}
	}
}

// clock reads Slurm's [D-]HH:MM:SS, D-HH:MM and MM:SS. Seconds may have a fraction.
func clock(text string) (seconds float64, ok bool) {
	colons := strings.Count(text, ":")
	if colons < 1 || colons > 2 {
		return 0, false
	}
	days, rest, hasDays := strings.Cut(text, "-")
	if !hasDays {
		days, rest = "0", text
	}
	whole, fraction, hasFraction := strings.Cut(strings.Replace(rest, ",", ".", 1), ".")
	first := true
	for part := range strings.SplitSeq(whole, ":") {
		x, err := strconv.ParseUint(part, 10, 32)
		if err != nil || !first && x > 59 {
			return 0, false
		}
		seconds, first = float64(60*seconds)+float64(x), false
	}
	if hasFraction {
		x, ok := plainNumber("0." + fraction)
		if !ok || x >= 1 {
			return 0, false
		}
		seconds += x
	}
	if hasDays && colons == 1 {
		seconds *= 60
	}
	d, err := strconv.ParseUint(days, 10, 32)
	return float64(86400*float64(d)) + seconds, err == nil
}
