package trace

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// notation is how one file writes numbers and dates, as far as its values have shown.
// The errors of its methods continue "the value, which ".
type notation struct {
	// decimal is '.' or ',', or zero while no number has shown which.
	decimal byte
	// pointByDefault is for files in which 1.234 is hardly ever a thousand and more.
	pointByDefault bool
	order          dateOrder
	// layout fitted the last date, and so is tried first.
	layout string
}

// ambiguityError is an error that a later value in the file may clear up.
type ambiguityError string

func (e ambiguityError) Error() string { return string(e) }

var errNotNumber = errors.New("is not a number")

func plainNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) && !strings.ContainsAny(text, "xX_")
}

var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(_\d{3})+(\.\d*)?$`)

// withDecimal reads a number whose decimal mark is the given one. The other mark, spaces and
// apostrophes may group thousands.
func withDecimal(text string, mark rune) (float64, bool) {
	text = strings.Map(func(c rune) rune {
		switch {
		case c == mark:
			return '.'
		case c == '.' || c == ',' || c == '\'' || c == '’' || unicode.IsSpace(c):
			return '_'
		}
		return c
	}, text)
	if strings.Contains(text, "_") && grouped.MatchString(text) {
		text = strings.ReplaceAll(text, "_", "")
	}
	return plainNumber(text)
}

func (n *notation) number(text string) (float64, error) {
	if n.decimal == '.' || !strings.ContainsAny(text, ".,") {
		if x, ok := plainNumber(text); ok {
			return x, nil
		}
	}
	byPoint, point := withDecimal(text, '.')
	byComma, comma := withDecimal(text, ',')
	switch {
	case !point && !comma:
		return 0, errNotNumber
	case point && comma && byPoint == byComma:
		return byPoint, nil
	case n.decimal != 0:
	case !point:
		n.decimal = ','
	case !comma, n.pointByDefault && !strings.Contains(text, ","):
		n.decimal = '.'
	default:
		return 0, ambiguityError("could have decimals or thousands; write it without a thousands separator, or with a fourth decimal")
	}
	switch {
	case n.decimal == '.' && point:
		return byPoint, nil
	case n.decimal == ',' && comma:
		return byComma, nil
	}
	return 0, errors.New("has another decimal mark than the numbers before it; use a point throughout")
}

// cutUnit parts a number from the letters that end it.
func cutUnit(text string) (number, unit string) {
	number = strings.TrimRightFunc(text, unicode.IsLetter)
	return strings.TrimSpace(number), strings.ToLower(text[len(number):])
}

// bytesIn agrees with scenarios, so that a job of 4G fits a resource of 4G.
var bytesIn = map[string]float64{
	"b": 1, "byte": 1, "bytes": 1,
	"k": 1e3, "kb": 1e3, "ki": 1 << 10, "kib": 1 << 10,
	"m": 1e6, "mb": 1e6, "mi": 1 << 20, "mib": 1 << 20,
	"g": 1e9, "gb": 1e9, "gi": 1 << 30, "gib": 1 << 30,
	"t": 1e12, "tb": 1e12, "ti": 1 << 40, "tib": 1 << 40,
}

// size reads an amount of memory. unit is its column's, or zero.
func (n *notation) size(text string, unit float64) (float64, error) {
	digits, suffix := cutUnit(text)
	if suffix != "" {
		unit = bytesIn[suffix]
	}
	x, err := n.number(digits)
	switch {
	case errors.Is(err, errNotNumber), suffix != "" && unit == 0:
		return 0, errors.New("is not a size, such as 500MB or 4GiB")
	case err != nil, unit != 0:
		return math.Round(x * unit), err
	case x > 0 && x < 1e6:
		return 0, errors.New("is too little to be bytes; give the unit in the value (4GB) or in the column's name (memory_mb)")
	}
	return x, nil
}

// count is number in the shape that a table's value takes.
func (n *notation) count(text string, _ float64) (float64, error) { return n.number(text) }
