package chart_test

import (
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
)

func TestTicksAreRound(t *testing.T) {
	for want, axis := range map[string]chart.Axis{
		"0 0.1 0.2 0.3":         chart.Linear("", 0, 0.3),
		"0 0.2 0.4 0.6 0.8 1":   chart.Linear("", 0, 0),
		"-10 0 10 20 30":        chart.Linear("", -3, 24),
		"0 0.5M 1M 1.5M 2M":     chart.Linear("", 0, 1.9e6),
		"4,100 4,120 4,140":     chart.Exact("", 4081, 4141, 4),
		"0.01 0.1 1 10":         chart.Log("", 0.03, 7),
		"0 -10 10 100 1,000":    chart.LogAroundZero("", -20, 1000, 15),
		"0 1e-06 2e-06 3e-06":   chart.Linear("", 0, 2.6e-6),
		"first third fifth one": chart.Names("", []string{"first", "second", "third", "fourth", "fifth one"}, 3),
	} {
		var labels []string
		for _, tick := range axis.Ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALongLabelKeepsBothEnds(t *testing.T) {
	if got := chart.Label("the-university-cluster-17", 11); got != "the-u…er-17" {
		t.Errorf("got %s", got)
	}
}
