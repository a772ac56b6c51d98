// Package units reads quantities as people type them.
package units

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const numberPattern = `(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`

var (
	plainNumber  = regexp.MustCompile(`^[-+]?` + numberPattern + `$`)
	durationPart = regexp.MustCompile(`^(` + numberPattern + `)\s*([a-zµ]+)\s*`)
	sizeText     = regexp.MustCompile(`(?i)^([-+]?` + numberPattern + `)\s*(?:([kmgtp])(i?))?(bits?|bytes?|b)?(/s|ps)?$`)
)

// Number reads a plain number.
func Number(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err == nil && plainNumber.MatchString(text) {
		return x, nil
	}
	if strings.Contains(text, ",") {
		return 0, fmt.Errorf("%q is not a number; write decimals with a point, and thousands without a separator", text)
	}
	return 0, fmt.Errorf("%q is not a number", text)
}

// Fraction reads a number, or a percentage.
func Fraction(text string) (float64, error) {
	if digits, percent := strings.CutSuffix(text, "%"); percent {
		x, err := Number(strings.TrimSpace(digits))
		return x / 100, err
	}
	return Number(text)
}

var secondsIn = map[string]float64{
	"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3,
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hr": 3600, "hour": 3600, "hours": 3600,
	"d": 86400, "day": 86400, "days": 86400,
	"w": 604800, "week": 604800, "weeks": 604800,
}

// Seconds reads a duration, such as 1h30m.
func Seconds(text string) (float64, error) {
	if x, err := Number(text); err == nil && x == 0 {
		return 0, nil
	} else if err == nil {
		return 0, fmt.Errorf("%s needs a unit, such as %[1]ss, %[1]sm, %[1]sh or %[1]sd", text)
	}
	rest, negative := strings.CutPrefix(strings.ToLower(text), "-")
	total := 0.0
	for first := true; first || rest != ""; first = false {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || secondsIn[part[2]] == 0 {
			return 0, fmt.Errorf("%q is not a duration, such as 10ms, 90s, 1h30m or 2d", text)
		}
		x, err := Number(part[1])
		if err != nil {
			return 0, err
		}
		total, rest = total+float64(x*secondsIn[part[2]]), rest[len(part[0]):]
	}
	if negative {
		return -total, nil
	}
	return total, nil
}

// Bytes reads a size, such as 4GiB.
func Bytes(text string) (float64, error) {
	m := sizeText.FindStringSubmatch(text)
	if m == nil || m[5] != "" || strings.HasPrefix(strings.ToLower(m[4]), "bit") {
		return 0, fmt.Errorf("%q is not a size, such as 500B, 1kB or 4GiB", text)
	}
	return scaled(m)
}

// BytesPerSecond reads a bandwidth, such as 1Gbit/s.
func BytesPerSecond(text string) (float64, error) {
	m := sizeText.FindStringSubmatch(text)
	if m == nil || m[4] == "" {
		return 0, fmt.Errorf("%q is not a bandwidth, such as 1Gbit/s or 100MB/s", text)
	}
	x, err := scaled(m)
	switch {
	case m[4] == "B" && m[5] != strings.ToLower(m[5]):
		return 0, fmt.Errorf("%q could mean bits or bytes; write bit/s or B/s", text)
	case m[4] == "b" || strings.HasPrefix(strings.ToLower(m[4]), "bit"):
		return x / 8, err
	}
	return x, err
}

// scaled applies the prefix of a match of sizeText.
func scaled(m []string) (float64, error) {
	x, err := Number(m[1])
	base := 1000.0
	if m[3] != "" {
		base = 1024
	}
	if m[2] != "" {
		x *= math.Pow(base, float64(strings.Index("kmgtp", strings.ToLower(m[2]))+1))
	}
	return x, err
}
