// Package fixedpoint writes and reads integers as decimals, such as nanoseconds as seconds.
// Unlike a float64, it loses no digit.
package fixedpoint

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Append appends n / 10^places, with no trailing zeros.
func Append(dst []byte, n int64, places int) []byte {
	size, unit := uint64(n), uint64(math.Pow10(places))
	if n < 0 {
		dst, size = append(dst, '-'), -size
	}
	dst = strconv.AppendUint(dst, size/unit, 10)
	if size%unit == 0 {
		return dst
	}
	// Adding the unit keeps the fraction's leading zeros, behind a 1 that becomes the point.
	point := len(dst)
	dst = strconv.AppendUint(dst, unit+size%unit, 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// Parse undoes Append, for up to 18 places.
func Parse(text string, places int) (int64, error) {
	const zeros = "000000000000000000"
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.TrimLeft(whole, "+-") != "" && len(fraction) <= places {
		if n, err := strconv.ParseInt(whole+fraction+zeros[:places-len(fraction)], 10, 64); err == nil {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a number in range with at most %d decimals", text, places)
}
