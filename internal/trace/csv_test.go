package trace

import (
	"strings"
	"testing"
)

const csvSample = `id,submit,runtime,cores,estimate,memory,gpus,deadline,type,user,partition
a,2024-03-01 10:00:00,100.5,4,1h30m,2GiB,1,2024-03-01 12:00:00,linux,zoë,short
b,2024-03-14 10:00:00,1-00:00:01,1,,500MB,,48h,,bob,
c,2024-03-14 11:00:00,n/a,1,60,,,,,bob,
`

var csvRecords = []record{
	{ID: "a", Runtime: 201 * second / 2, Estimate: 90 * minute, Cores: 4, Memory: 2 << 30, GPUs: 1, Deadline: 2 * hour, Type: "linux", User: "zoë", Partition: "short"},
	{ID: "b", Submit: at(13 * 24 * hour), Runtime: 24*hour + second, Estimate: 24*hour + second, Cores: 1, Memory: 500e6, Deadline: 48 * hour, User: "bob"},
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(csvSample) }
	for name, text := range map[string]string{
		"clean":              csvSample,
		"CRLF":               with("\n", "\r\n"),
		"CR":                 with("\n", "\r"),
		"tabs":               with(",", "\t"),
		"decimal commas":     with(",", ";", ".", ","),
		"spaces":             with(",", " , "),
		"blank rows":         with("\n", "\n\n,,,,\n  \n"),
		"trailing separator": with("\n", ",\n"),
		"title":              "sep=,\nJobs of March,,\nUser,ann\n\n" + csvSample,
		"synonyms":           with("id,submit,runtime,cores,estimate", "Job ID,Submit_Time,Duration (s),NCPUS,Time-Limit"),
		"quotes":             with("a,", `"a",`, "n/a,", "n/a,", ",bob,\nc", ",\"bob\",\"\n\"\nc"),
		"accents apart":      with("ë", "e\u0308"),
		"day first":          with("2024-03-01", "01/03/2024", "2024-03-14", "14/03/2024"),
		"month first":        with("2024-03-01", "3/1/24", "2024-03-14", "3/14/24"),
		"points":             with("2024-03-01", "01.03.2024", "2024-03-14", "14.03.2024"),
		"month names":        with("2024-03-01", "1 Mar 2024", "2024-03-14 10:00:00", `"March 14, 2024 10:00 am"`),
		"zones":              with("2024-03-01 10:00:00", "2024-03-01T11:00:00+01:00", "2024-03-14 10:00:00", "2024-03-14T10:00:00.000Z"),
		"epoch":              with("2024-03-01 10:00:00", "1709287200", "2024-03-14 10:00:00", "1710410400"),
		"pandas":             with("1-00:00:01", "1 days 00:00:01", ",4,", ",4.0,"),
	} {
		t.Run(name, func(t *testing.T) {
			got := load(t, text)
			checkRecords(t, got, csvRecords...)
			checkSkipped(t, got, map[string]int{"no run time": 1})
			if got.Format != "CSV" {
				t.Errorf("read as %s", got.Format)
			}
		})
	}
}

func TestCSVColumns(t *testing.T) {
	want := record{ID: "1", Submit: at(5 * second), Runtime: 90 * second, Estimate: 2 * minute, Cores: 2}
	for _, text := range []string{
		"submit,start,end,cores,walltime\n5,10,100,2,00:02:00\n",
		"arrival_ms,runtime (min),procs,limit [m]\n5000,1.5,2,2\n",
		"job_id,workload_name,submission_time,requested_number_of_resources,requested_time,starting_time,execution_time,finish_time\n1,w,5,2,120,7,90,97\n",
		"submit,runtime,cores,estimate\n5,90,2,120\n# checked\nTotal,90,2,120\n",
	} {
		checkRecords(t, load(t, text), want)
	}
	got := load(t, "submit,runtime,cores,estimat,mem_gb,deadline\n5,90,2,120,1.5,600\n")
	checkRecords(t, got, record{ID: "1", Submit: at(5 * second), Runtime: 90 * second, Estimate: 90 * second, Cores: 2, Memory: 15e8, Deadline: 10 * minute})
	checkNotes(t, got, "not read: estimat", "perfect estimate", "deadline is counted from the job's submission")
}

func TestALaterValueSettlesAnAmbiguousOne(t *testing.T) {
	for later, want := range map[string]int64{"2,5": 1234_000, "2.5": 1234, "1.000,5": 1234_000} {
		got := load(t, "submit;runtime;cores\n0;1.234;1\n0;7;1\n0;"+later+";1\n")
		if len(got.Records) != 3 || got.Records[0].Runtime.Milliseconds() != want || got.Records[1].Runtime != 7*second {
			t.Errorf("before %s: got %+v, want %d ms and then 7 s", later, got.Records, want)
		}
	}
}

func TestEarlyDatesStartAtZero(t *testing.T) {
	checkRecords(t, load(t, "submit,runtime,cores\n1970-01-02,1,1\n"), record{ID: "1", Runtime: second, Estimate: second, Cores: 1})
}

func TestCSVErrors(t *testing.T) {
	const header = "submit,runtime,cores\n"
	checkRefusals(t, map[string]string{
		"id,submit,runtime\n":                        `^log:1: .*no column for the number of cores`,
		"submit,runtime,cores,Cores\n":               `^log:1: two columns are named "cores"`,
		"1,0,10,1\n":                                 `^log:1: there is no header`,
		header + "01/02/2024,1,1\n03/02/2024,1,1\n":  `^log:2: submit is "01/02/2024", which could have the day or the month first; write`,
		header + "13/02/2024,1,1\n02/13/2024,1,1\n":  `^log:3: .*another order`,
		header + "2024-02-30,1,1\n":                  `^log:2: .*is not a time`,
		header + "45352.4166666667,1,1\n":            `^log:2: .*spreadsheet's date`,
		header + "1709287200000,1,1\n":               `^log:2: .*submit_ms`,
		header + "0,10:30,1\n":                       `^log:2: runtime is "10:30", .*HH:MM:SS`,
		header + "0,about 5,1\n":                     `^log:2: .*not a duration`,
		header + "0,\"1,234\",1\n":                   `^log:2: .*decimals or thousands`,
		header + "0,1,5,1\n":                         `^log:2: the header has 3 columns, and this row has 4`,
		header + "0,1,1\n0,1":                        `^log:3: .*this row has 2`,
		header + "0,1,\"1\n0,1,1\n":                  `^log:2: a quote opens a cell`,
		"submit;runtime;cores\n0;1.234;1\n":          `^log:2: runtime is "1.234", which could have decimals or thousands; write`,
		"submit;runtime;cores\n0;1.5;1\n0;1,5;1\n":   `^log:3: .*another decimal mark`,
		"submit,runtime,cores,memory\n0,1,1,4096\n":  `^log:2: memory is "4096", .*memory_mb`,
		"submit,runtime,cores,due\n0,1,1,2024-01-01": `^log:2: .*write both as dates`,
	})
}
