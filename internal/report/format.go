package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Figure writes x with about four significant digits, in at most nine characters.
func Figure(x float64) string { return figureLike(x, x, 4) }

// figureLike rounds x where a figure of the given scale has its last significant digit.
func figureLike(x, scale float64, digits int) string {
	// The scale is rounded first, since 0.099999 is written as 0.1 is.
	rounded := strconv.FormatFloat(math.Abs(scale), 'e', digits-1, 64)
	size, _ := strconv.ParseFloat(rounded, 64)
	exponent, _ := strconv.Atoi(rounded[strings.IndexByte(rounded, 'e')+1:])
	switch {
	case size == 0 || x == 0:
		return "0"
	case size >= 1e15 || size < 1e-3:
		return strconv.FormatFloat(x, 'e', max(digits-2, 1), 64)
	case size >= 1e7 || size >= 1e6 && digits < 4:
		unit := math.Pow10(exponent / 3 * 3)
		return figureLike(x/unit, math.Abs(scale)/unit, digits) + []string{"M", "G", "T"}[exponent/3-2]
	}
	decimals := max(digits-1-exponent, 0)
	if decimals == 0 || x == math.Trunc(x) && x == scale {
		return humanize.Comma(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', min(decimals, 7), 64)
}

// Percent writes a share to a tenth of a per cent.
func Percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

// CSVText writes a user's words as a cell of CSV that stays text in a spreadsheet.
func CSVText(s string) string {
	var r row
	r.text(s)
	return string(r[:len(r)-1])
}
