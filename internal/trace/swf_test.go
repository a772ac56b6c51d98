package trace

import (
	"strings"
	"testing"
)

const swfSample = `; MaxNodes: 2
; MaxProcs: 8 (two nodes)
; Fields: id, submit, runtime, cores
7 30 -1 100 4 -1 -1 2 60 1000 1 5 1 1 1 3 -1 -1
8 10.5 -1 0.6 4 -1 -1 -1 -1 -1 0 -1 1 1 1 -1 -1 -1
9 40 -1 -1359980917 4 -1 -1 4 60 -1 1 5 1 1 1 3 -1 -1
10 40 -1 5 -1 -1 -1 -1 60 -1 1 5 1 1 1 3 -1 -1
11 -1 -1 5 1 -1 -1 1 60 -1 1 5 1 1 1 3 -1 -1
7 30 -1 5 1 -1 -1 1 3000000000 -1 5 ann 1 1 1 3 -1 -1 {1,2} extra
`

var swfRecords = []record{
	{ID: "8", Submit: at(10*second + second/2), Runtime: second * 6 / 10, Estimate: second * 6 / 10, Cores: 4},
	{ID: "7", Submit: at(30 * second), Runtime: 100 * second, Estimate: minute, Cores: 2, Memory: 2 * 1000 * 1024, User: "5", Partition: "3"},
	{ID: "7#2", Submit: at(30 * second), Runtime: 5 * second, Estimate: 3e9 * second, Cores: 1, User: "ann", Partition: "3"},
}

func TestSWF(t *testing.T) {
	got := load(t, swfSample)
	checkRecords(t, got, swfRecords...)
	checkSkipped(t, got, map[string]int{"no run time": 1, "no processors": 1, "no submit time": 1})
	checkNotes(t, got, `^For 1 of 3 jobs, .*perfect estimate`, `^For 1 of 3 jobs, the id was already taken`)
	if got.Format != "SWF" || got.Cores != 8 {
		t.Errorf("got %s on %d cores", got.Format, got.Cores)
	}
}

func TestSWFAsPeopleSaveIt(t *testing.T) {
	_, body, _ := strings.Cut(swfSample, "cores\n")
	for name, text := range map[string]string{
		"no header":      body,
		"tabs and CRLF":  strings.NewReplacer(" ", "\t", "\n", "\r\n").Replace(body),
		"CR":             strings.ReplaceAll(swfSample, "\n", "\r"),
		"title":          "Our cluster in 2024\n\n" + swfSample,
		"blank rows":     strings.ReplaceAll(swfSample, "\n", "\n \n,,,\n"),
		"decimal commas": strings.ReplaceAll(body, ".", ","),
		"semicolons":     strings.NewReplacer(" ", ";", ".", ",").Replace(body),
		"commas":         strings.ReplaceAll(body, " ", ", "),
	} {
		t.Run(name, func(t *testing.T) { checkRecords(t, load(t, text), swfRecords...) })
	}
}

func TestSWFMachineSize(t *testing.T) {
	for header, want := range map[string]int{"; MaxNodes: 4\n; MaxProcs: -1": 4, ";maxprocs:1,024": 1024, "; Note: none": 0} {
		if got := load(t, header); got.Cores != want || len(got.Records) != 0 {
			t.Errorf("%q gives %d cores and %d jobs, want %d and none", header, got.Cores, len(got.Records), want)
		}
	}
}

func TestSWFWithEpochTimesAndMemoryInBytes(t *testing.T) {
	got := load(t, "1 1400000000.1 0 5 4 1 1 4 9 4294967296 1 -1 1 1 1 -1 1 1\n2 1400000060.3 0 5 1 1 1 1 9 419430400 1 -1 1 1 1 -1 1 1\n")
	checkRecords(t, got,
		record{ID: "1", Runtime: 5 * second, Estimate: 9 * second, Cores: 4, Memory: 4 << 30},
		record{ID: "2", Submit: at(minute + second/5), Runtime: 5 * second, Estimate: 9 * second, Cores: 1, Memory: 400 << 20})
	checkNotes(t, got, "bytes for the whole job")
}

func TestSWFErrors(t *testing.T) {
	const rest = " -1 -1 -1 -1 -1 1 1 1 1 1 1 -1 -1\n"
	checkRefusals(t, map[string]string{
		"; MaxProcs: 4\n1 0 -1 10\n":   `^log:2: .*18 fields, and this line has 4`,
		"1 0 -1 ten 1" + rest:          `^log:1: field 4 is "ten", which is not a number`,
		"1 0 -1 NaN 1" + rest:          `not a number`,
		"1 0 -1 1,234 1" + rest:        `"1,234", which could have decimals or thousands`,
		"1 0 -1 10 1.5" + rest:         `1.5 is not a number of processors`,
		"1 1700000000000 0 1 1" + rest: `times must be in seconds`,
		"; MaxProcs: 99999999999\n":    `^log:1: 99999999999 is not a number of processors`,
		"; settings\n[main]\n":         `^log:2: this line is no record`,
		swfSample + "the end\n":        `^log:10: .*18 fields`,
	})
}
