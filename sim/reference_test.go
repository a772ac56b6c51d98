package sim_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/reference"
)

const (
	kth = "swf/KTH-SP2-1996-2.1-cln.swf.gz"
	ctc = "swf/CTC-SP2-1996-3.1-cln.swf.gz"
)

// expectedWaits reads the waits that the pyss simulator gave, by job.
func expectedWaits(t *testing.T, name string) map[string]float64 {
	t.Helper()
	text, err := input.Read(reference.Path(t, "expected/"+name+".csv.gz"), 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	waits := map[string]float64{}
	for _, row := range rows[1:] {
		submit, _ := strconv.ParseFloat(row[1], 64)
		start, _ := strconv.ParseFloat(row[2], 64)
		waits[row[0]] = start - submit
	}
	return waits
}

func TestQueuesMatchAnIndependentSimulator(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		trace, machine, policy, queue string
		sameSecond, meanWithin        float64
	}{
		{kth, "KTH-SP2", "local", "fcfs", 1, 1e-9},
		{kth, "KTH-SP2", "fifo", "fcfs", 1, 1e-9},
		{kth, "KTH-SP2", "local", "easy", 0.99, 0.005},
		{ctc, "CTC-SP2", "local", "easy", 0.99, 0.005},
		{kth, "KTH-SP2", "local", "conservative", 0.9, 0.01},
		{ctc, "CTC-SP2", "local", "conservative", 0.9, 0.01},
	} {
		t.Run(c.machine+"/"+c.policy+"/"+c.queue, func(t *testing.T) {
			t.Parallel()
			want := expectedWaits(t, c.machine+"."+c.queue)
			r := run(t, load(t, reference.Path(t, c.trace), "policy="+c.policy, "sites.0.queue="+c.queue))
			same, total := 0, 0.0
			for j := range r.Jobs() {
				if total += want[j.TraceID]; j.Start.Sub(j.Submitted).Seconds() == want[j.TraceID] {
					same++
				}
			}
			share, off := float64(same)/float64(len(want)), r.Summary.MeanWait/(total/float64(len(want)))-1
			t.Logf("%.2f%% of %d jobs start in the same second; the mean wait of %.2f s is off by %+.3f%%", 100*share, len(want), r.Summary.MeanWait, 100*off)
			if r.Summary.Jobs.Submitted != len(want) || share < c.sameSecond || math.Abs(off) > c.meanWithin {
				t.Fail()
			}
		})
	}
}

func TestSharedScenariosRunUnderEveryPolicy(t *testing.T) {
	skipIfShort(t)
	// Migrating managers plan their queues in every period, and two-centres lasts a year.
	for name, period := range map[string]string{"overload": "30s", "two-centres": "10m"} {
		t.Run(name, func(t *testing.T) {
			path := reference.Path(t, "../scenarios/"+name+".yaml")
			eachPolicy(t, func(t *testing.T, policy string) {
				checkSchedule(t, run(t, load(t, path, policy, "balancing.period="+period)))
			})
		})
	}
}
