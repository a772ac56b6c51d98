package trace

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

const second, minute, hour = time.Second, time.Minute, time.Hour

type record = workload.Record

func at(d time.Duration) market.Time { return market.Time(d) }

func load(t *testing.T, text string) *workload.Trace {
	t.Helper()
	got, err := parse("log", strings.NewReader(text), unknownShare)
	if err != nil {
		t.Fatalf("%v, in:\n%.500s", err, text)
	}
	checkInvariants(t, got)
	return got
}

func checkRecords(t *testing.T, got *workload.Trace, want ...record) {
	t.Helper()
	if !slices.Equal(got.Records, want) {
		t.Errorf("got  %+v\nwant %+v", got.Records, want)
	}
}

func checkSkipped(t *testing.T, got *workload.Trace, want map[string]int) {
	t.Helper()
	if !maps.Equal(got.Skipped, want) {
		t.Errorf("skipped %v, want %v", got.Skipped, want)
	}
}

func checkNotes(t *testing.T, got *workload.Trace, patterns ...string) {
	t.Helper()
	if !slices.EqualFunc(got.Notes, patterns, func(note, pattern string) bool { return regexp.MustCompile(pattern).MatchString(note) }) {
		t.Errorf("got the notes %q, want %q", got.Notes, patterns)
	}
}

func checkError(t *testing.T, err error, pattern string) {
	t.Helper()
	if _, ok := errors.AsType[*input.Error](err); !ok || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("got %v (%[1]T), want an input error that matches %s", err, pattern)
	}
}

// checkRefusals takes a pattern of the message for each text.
func checkRefusals(t *testing.T, patterns map[string]string) {
	t.Helper()
	for text, pattern := range patterns {
		_, err := parse("log", strings.NewReader(text), unknownShare)
		checkError(t, err, pattern)
	}
}

// checkInvariants holds a trace to what the simulator relies on.
func checkInvariants(t *testing.T, got *workload.Trace) {
	t.Helper()
	ids := map[string]bool{}
	for i, r := range got.Records {
		if r.ID == "" || ids[r.ID] || r.Submit < 0 || i > 0 && r.Submit < got.Records[i-1].Submit || r.Cores < 1 ||
			min(r.Runtime, r.Estimate) <= 0 || max(r.Runtime, r.Estimate, r.Deadline) > workload.Horizon ||
			r.Memory < 0 || r.GPUs < 0 || r.Deadline < 0 || got.Cores < 0 {
			t.Fatalf("record %d is %+v, on %d cores", i, r, got.Cores)
		}
		ids[r.ID] = true
	}
}

func unknownShare() float64 { return 1 }
