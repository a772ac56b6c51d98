package trace

import (
	"maps"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/reference"
)

func TestPublicTraces(t *testing.T) {
	for _, want := range []struct {
		name, format string
		jobs, cores  int
		skipped      map[string]int
	}{
		{"swf/KTH-SP2-1996-2.1-cln.swf.gz", "SWF", 28467, 100, map[string]int{"no run time": 8, "no processors": 1}},
		{"swf/CTC-SP2-1996-3.1-cln.swf.gz", "SWF", 77205, 338, map[string]int{"no run time": 17}},
		{"swf/LCG.swf.gz", "SWF", 187520, 24515, map[string]int{"no run time": 521}},
		{"swf/NASA-iPSC-1993-3.1-cln.swf.gz", "SWF", 18066, 128, map[string]int{"no run time": 173}},
		{"swf/easy_mediumWL_smallPF.swf", "SWF", 800, 0, nil},
		{"swf/lublin_256.swf", "SWF", 10000, 256, nil},
		{"swf/wagap-2013.swf", "SWF", 17898, 0, map[string]int{"no run time": 2}},
		{"sacct/slurm2sql_test-data1.csv", "sacct", 2, 0, map[string]int{"job step": 3}},
		{"sacct/ubccr_micro_cluster_slurm_acct.out", "sacct", 444, 0, map[string]int{"no run time": 56}},
		{"batsim/medium_late.json", "Batsim", 801, 32, nil},
		{"batsim/test_delays.json", "Batsim", 10, 2, nil},
	} {
		got, err := Read(reference.Path(t, want.name))
		if err != nil {
			t.Fatal(err)
		}
		checkInvariants(t, got)
		if got.Format != want.format || len(got.Records) != want.jobs || got.Cores != want.cores || !maps.Equal(got.Skipped, want.skipped) {
			t.Errorf("got %s, %d jobs, %d cores, skipped %v; want %v", got.Format, len(got.Records), got.Cores, got.Skipped, want)
		}
	}
}

func TestPublicFilesThatAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"sacct/gcm_sample-sacct-output-midnight-edge-case.txt": `:1: .*\(Submit\).*\(NCPUS\).*sacct --`,
		"sacct/xdmod_job_arrays.log":                           `:1: there is no header.*sacct --`,
		"batsim/test_compo_sequence_delay.json":                `:41: .*"SequentialCompositionProfile"`,
		"batsim/test_walltime.json":                            `:56: .*"ptask_homogeneous"`,
		"topology/Abilene.graphml":                             `GraphML topology`,
	} {
		_, err := Read(reference.Path(t, name))
		checkError(t, err, want)
	}
}

func BenchmarkReadKTH(b *testing.B) {
	path := reference.Path(b, "swf/KTH-SP2-1996-2.1-cln.swf.gz")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(path); err != nil {
			b.Fatal(err)
		}
	}
}
