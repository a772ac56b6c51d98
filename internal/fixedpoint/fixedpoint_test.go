package fixedpoint_test

import (
	"math"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/fixedpoint"
)

func TestNoDigitIsLost(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 1: "0.000001", -500_000: "-0.5", 100_000_000: "100", 10_020_000: "10.02",
		math.MaxInt64: "9223372036854.775807", math.MinInt64: "-9223372036854.775808",
	} {
		text := string(fixedpoint.Append(nil, n, 6))
		if back, err := fixedpoint.Parse(text, 6); text != want || back != n || err != nil {
			t.Errorf("%d is written %s, and read as %d, %v", n, text, back, err)
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	for _, text := range []string{"", "-", ".", ".-5", "1e3", "1.2.3", "0.0000001", "9223372036854.775808"} {
		if n, err := fixedpoint.Parse(text, 6); err == nil {
			t.Errorf("%q is read as %d", text, n)
		}
	}
}
