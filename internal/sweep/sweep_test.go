package sweep

import (
	"io"
	"reflect"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

func TestValuesKeepTheirOwnCommas(t *testing.T) {
	for list, want := range map[string][]string{
		"1, 2":                      {"1", "2"},
		"uniform(1, 2),3":           {"uniform(1, 2)", "3"},
		"[0d, 1d],{a: 1, b: [2,3]}": {"[0d, 1d]", "{a: 1, b: [2,3]}"},
		`"a,(b",o'neil,c`:           {`"a,(b"`, "o'neil", "c"},
	} {
		if got := splitValues(list); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", list, got)
		}
	}
}

func TestEachPointIsTheComparisonOfItsScenario(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, policies := t.TempDir(), []string{"hybrid", "local"}
	axes := []manifest.Axis{{Key: "workloads.0.jobs", Values: []string{"5", "9"}}, {Key: "runs", Values: []string{"2", "3"}}}
	first, err := scenario.Load("reacciun2", Settings(axes, 0))
	check(err)
	plan, err := NewPlan(t.Context(), dir, first, axes, policies)
	check(err)
	s, err := Open(dir, plan, Whole)
	check(err)
	defer s.Close()
	check(s.Run(t.Context(), nil))
	summary, err := s.Results(io.Discard)
	check(err)
	for i, values := range [][]string{{"5", "2"}, {"5", "3"}, {"9", "2"}, {"9", "3"}} {
		file, err := scenario.Load("reacciun2", []scenario.Setting{{Key: axes[0].Key, Value: values[0]}, {Key: axes[1].Key, Value: values[1]}})
		check(err)
		want, err := sim.Compare(t.Context(), file.Scenario, sim.Experiment{Policies: policies})
		check(err)
		want.Summaries = nil
		if got := summary.Points[i]; !slices.Equal(got.Values, values) || !reflect.DeepEqual(got.Comparison, want) {
			t.Errorf("%v: got %+v, want %+v", got.Values, got.Comparison, want)
		}
	}
}
