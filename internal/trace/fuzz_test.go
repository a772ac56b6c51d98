package trace

import (
	"reflect"
	"strings"
	"testing"
)

// fuzz requires a sound trace or an input error, and the same trace whatever ends the lines.
func fuzz(f *testing.F, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := parse("log", strings.NewReader(text), unknownShare)
		if err != nil {
			checkError(t, err, `^log(:\d+)?: `)
			return
		}
		checkInvariants(t, got)
		if got.Format == "Batsim" || strings.ContainsAny(text, "\r\x00") || len(text) > openingSize/2 {
			return
		}
		if again := load(t, strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(got, again) {
			t.Errorf("with LF: %+v\nwith CRLF: %+v", got, again)
		}
	})
}

func FuzzSWF(f *testing.F) {
	fuzz(f, swfSample, "; MaxRecords: 9\n1;0;-1;1,5;1;-1;-1;1;9;70000000;1;1;1;1;1;1;-1;-1\n")
}

func FuzzSacct(f *testing.F) { fuzz(f, sacctSample, sacctResources, sacctFreeText) }

func FuzzBatsim(f *testing.F) { fuzz(f, batsimSample) }

func FuzzCSV(f *testing.F) {
	fuzz(f, csvSample, "Title\nid;submit;start;end;cores;mem (GB)\n\"a\nb\";01/02/2024 10:00;1 Feb 2024 1:00 PM;13/02/24 9:00;1.024;1,5\n")
}
