package report_test

import (
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/report"
)

func TestFigureHasFourDigitsNearAPowerOfTen(t *testing.T) {
	for x, want := range map[float64]string{
		0.1: "0.1000", 0.099999: "0.1000", 0.09999: "0.09999", -9.99996: "-10.00", 999.96: "1,000", 1e9: "1G", 999.996e6: "1.000G", 9.9999e14: "1.00e+15",
	} {
		if got := report.Figure(x); got != want {
			t.Errorf("%v is written as %s, not %s", x, got, want)
		}
	}
}
