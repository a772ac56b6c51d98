package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// unit reads a number with its unit, and returns it in the base unit: seconds, bytes, or bytes a second.
type unit func(text string) (float64, error)

var call = regexp.MustCompile(`^([A-Za-z_-]+)\s*\((.*)\)$`)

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
			read = units.Number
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

func isNumber(text string) bool {
	_, err := units.Number(text)
	return err == nil
}
