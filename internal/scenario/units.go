package scenario

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// unit reads a number with its unit, and returns it in the base unit: seconds, bytes, or bytes a second.
type unit func(text string) (float64, error)

const numberPattern = `(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`

var (
	plainNumber  = regexp.MustCompile(`^[-+]?` + numberPattern + `$`)
	durationPart = regexp.MustCompile(`^(` + numberPattern + `)\s*([a-zµ]+)\s*`)
	sizeText     = regexp.MustCompile(`(?i)^([-+]?` + numberPattern + `)\s*(?:([kmgtp])(i?))?(bits?|bytes?|b)?(/s|ps)?$`)
	call         = regexp.MustCompile(`^([A-Za-z_-]+)\s*\((.*)\)$`)
)

func number(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err == nil && plainNumber.MatchString(text) {
		return x, nil
	}
	if strings.Contains(text, ",") {
		return 0, fmt.Errorf("%q is not a number; write decimals with a point, and thousands without a separator", text)
	}
	return 0, fmt.Errorf("%q is not a number", text)
}

// fraction is a number, or a percentage.
func fraction(text string) (float64, error) {
	if digits, percent := strings.CutSuffix(text, "%"); percent {
		x, err := number(strings.TrimSpace(digits))
		return x / 100, err
	}
	return number(text)
}

var secondsIn = map[string]float64{
	"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3,
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hr": 3600, "hour": 3600, "hours": 3600,
	"d": 86400, "day": 86400, "days": 86400,
	"w": 604800, "week": 604800, "weeks": 604800,
}

func seconds(text string) (float64, error) {
	if x, err := number(text); err == nil && x == 0 {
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
		x, err := number(part[1])
		if err != nil {
			return 0, err
		}
		total, rest = total+x*secondsIn[part[2]], rest[len(part[0]):]
	}
	if negative {
		return -total, nil
	}
	return total, nil
}

func bytesOf(text string) (float64, error) {
	m := sizeText.FindStringSubmatch(text)
	if m == nil || m[5] != "" || strings.HasPrefix(strings.ToLower(m[4]), "bit") {
		return 0, fmt.Errorf("%q is not a size, such as 500B, 1kB or 4GiB", text)
	}
	return scaled(m)
}

func bytesPerSecond(text string) (float64, error) {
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
	x, err := number(m[1])
	base := 1000.0
	if m[3] != "" {
		base = 1024
	}
	if m[2] != "" {
		x *= math.Pow(base, float64(strings.Index("kmgtp", strings.ToLower(m[2]))+1))
	}
	return x, err
}

// splitCall takes "name(a, b)" apart. It returns no name for anything else.
func splitCall(text string) (name string, arguments []string) {
	m := call.FindStringSubmatch(text)
	if m == nil {
		return "", nil
	}
	for argument := range strings.SplitSeq(m[2], ",") {
		arguments = append(arguments, strings.TrimSpace(argument))
	}
	return strings.ToLower(m[1]), arguments
}

// distributions says how each is written.
var distributions = map[string]string{
	"exponential": "exponential(mean)", "uniform": "uniform(low, high)", "lognormal": "lognormal(median, sigma)", "choice": "choice(a, b, ...)",
}

func parseQuantity(text string, read unit) (workload.Quantity, error) {
	name, arguments := splitCall(text)
	if name == "" {
		x, err := read(text)
		return workload.Constant(x), err
	}
	if distributions[name] == "" {
		return nil, fmt.Errorf("unknown distribution %q; %s", name, hint(name, distributions))
	}
	if name != "choice" && len(arguments) != strings.Count(distributions[name], ",")+1 {
		return nil, fmt.Errorf("write %s", distributions[name])
	}
	x := make([]float64, len(arguments))
	for i, argument := range arguments {
		if name == "lognormal" && i == 1 {
			read = number
		}
		var err error
		if x[i], err = read(argument); err != nil {
			return nil, err
		}
	}
	switch name {
	case "exponential":
		return workload.Exponential{Mean: x[0]}, nil
	case "uniform":
		return workload.Uniform{Low: x[0], High: x[1]}, nil
	case "lognormal":
		if x[1] < 0 || x[1] > 20 {
			return nil, errors.New("the sigma of a lognormal must be between 0 and 20")
		}
		return workload.LogNormal{Median: x[0], Sigma: x[1]}, nil
	}
	return workload.Choice(x), nil
}
