package trace

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridmarket-go/gridmarket/sim/workload"
)

var samples = map[string]string{"SWF": swfSample, "sacct": sacctSample, "Batsim": batsimSample, "CSV": csvSample}

func readFile(t *testing.T, content []byte) (*workload.Trace, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "march.txt.GZ")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func zipped(t *testing.T, text string) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return packed.Bytes()
}

func TestContentTellsFormatAndEncoding(t *testing.T) {
	for format, text := range samples {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, content := range [][]byte{[]byte(text), []byte("\ufeff" + text), []byte(wide), zipped(t, text), zipped(t, wide)} {
			got, err := readFile(t, content)
			if err != nil || got.Format != format || got.Name != "march" {
				t.Fatalf("%s: got %+v, %v", format, got, err)
			}
			checkRecords(t, got, load(t, text).Records...)
		}
	}
}

func TestBrokenGzipGivesNoPartialTrace(t *testing.T) {
	for _, text := range samples {
		// Padding puts the damage beyond the opening.
		packed := zipped(t, strings.Replace(text, "\n", "\n"+strings.Repeat(" \n", openingSize), 1))
		for _, length := range []int{5, len(packed) / 2, len(packed) - 30, len(packed) - 1} {
			_, err := readFile(t, packed[:length])
			checkError(t, err, "the gzip data ends too early")
		}
		packed[len(packed)-6]++
		_, err := readFile(t, packed)
		checkError(t, err, "the gzip data is damaged")
	}
}

func TestHeaderAloneIsATraceOfNoJobs(t *testing.T) {
	for _, text := range []string{"; MaxProcs: 4\n", "JobID|Submit|Elapsed|NCPUS\n", "submit,runtime,cores", `{"jobs": [], "profiles": {}}`} {
		got := load(t, text)
		checkRecords(t, got)
		checkSkipped(t, got, nil)
	}
}

func TestWhatIsNoTrace(t *testing.T) {
	long := strings.Repeat("1", maxLine+1)
	checkRefusals(t, map[string]string{
		"":                            `^log: is empty`,
		" \n\r\n":                     `^log: is empty`,
		"PK\x03\x04\x00\x00":          `^log: is not text`,
		"# mine\nseed: 1\nsites:\n":   `^log:3: .*must end in .yaml or .yml`,
		"{sites: [{name: a}]}":        `must end in .yaml or .yml`,
		"<?xml?>\n<graphml>\n":        `^log:2: this is a GraphML topology`,
		"<!DOCTYPE html>\n":           `web page`,
		"[\n{\"id\": 1}]":             `JSON list`,
		"Dear all,\nhere is the log.": `^log:1: "Dear all," is not the start of a trace`,
		long:                          `^log:1: .*limit of 64 KiB`,
		swfSample + long:              `^log:10: .*limit of 1 MiB`,
		csvSample + long:              `^log:5: .*limit of 1 MiB`,
	})
}

func TestLineEndsAcrossReads(t *testing.T) {
	var got []string
	for l := newLines("log", iotest.OneByteReader(strings.NewReader("a\r\nb\rc\n\r\nd\r"))); l.next(); {
		got = append(got, string(l.text))
	}
	if want := "a|b|c||d"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
