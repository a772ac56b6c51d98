package sweep

import (
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
)

// The limits on a sweep, which a slip of the hand could otherwise make endless.
const (
	maxPoints = 100_000
	maxTrials = 10_000_000
)

// ownFlags are the keys that are columns of results.csv already.
var ownFlags = map[string]string{
	"policy": "name the policies with --policies",
	"seed":   "give the first seed with --seed, and the number of seeds with --runs",
}

// ParseAxes reads the arguments of --vary.
func ParseAxes(arguments []string) ([]manifest.Axis, error) {
	if len(arguments) == 0 {
		return nil, input.Errorf("", 0, "name a key to vary, such as --vary load=0.5,0.8,1.1")
	}
	var axes []manifest.Axis
	for _, argument := range arguments {
		flag := "--vary " + argument
		key, list, ok := strings.Cut(argument, "=")
		axis := manifest.Axis{Key: strings.TrimSpace(key), Values: splitValues(list)}
		key = scenario.Canonical(axis.Key)
		switch {
		case !ok || key == "":
			return nil, input.Errorf(flag, 0, "write KEY=V1,V2,..., such as market.threshold=0.5,1,2")
		case ownFlags[key] != "":
			return nil, input.Errorf(flag, 0, "%s", ownFlags[key])
		case slices.ContainsFunc(axes, func(a manifest.Axis) bool { return scenario.Canonical(a.Key) == key }):
			return nil, input.Errorf(flag, 0, "%s is varied twice; list all its values in one --vary", axis.Key)
		case slices.Contains(axis.Values, ""):
			return nil, input.Errorf(flag, 0, "a value is empty; to leave the key out, write null")
		}
		for i, value := range axis.Values {
			if slices.Index(axis.Values, value) != i {
				return nil, input.Errorf(flag, 0, "%s is given twice", value)
			}
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

// splitValues splits at the commas that stand outside brackets and quoted values.
func splitValues(list string) (values []string) {
	start, depth, quote := 0, 0, rune(0)
	for i, r := range list {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case (r == '"' || r == '\'') && (i == 0 || strings.IndexByte(" ,:([{", list[i-1]) >= 0):
			quote = r
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		case r == ',' && depth <= 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

// Settings returns those of a point. Points count from 0, with the last key varying fastest.
func Settings(axes []manifest.Axis, point int) []scenario.Setting {
	settings := make([]scenario.Setting, len(axes))
	for i, axis := range slices.Backward(axes) {
		value := axis.Values[point%len(axis.Values)]
		settings[i] = scenario.Setting{Flag: "--vary " + axis.Key + "=" + value, Key: axis.Key, Value: value}
		point /= len(axis.Values)
	}
	return settings
}

func countPoints(axes []manifest.Axis) (int, error) {
	points := 1
	for _, axis := range axes {
		if points *= len(axis.Values); points == 0 || points > maxPoints {
			return 0, input.Errorf("--vary", 0, "a sweep has from 1 to %d combinations of values", maxPoints)
		}
	}
	return points, nil
}
