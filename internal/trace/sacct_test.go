package trace

import (
	"strings"
	"testing"
)

const sacctSample = `JobID|User|Partition|Submit|Eligible|Start|End|Elapsed|Timelimit|NCPUS|State
1_4|ann|short|2024-03-01T10:00:00|2024-03-01T10:00:00|2024-03-01T10:01:00|2024-03-02T12:01:03|1-02:00:03|2-00:00:00|2K|CANCELLED by 1234
1_4.batch|||2024-03-01T10:01:00|2024-03-01T10:01:00|2024-03-01T10:01:00|2024-03-02T12:01:03|1-02:00:03||4|CANCELLED
1_4.0|||2024-03-01T10:01:00|2024-03-01T10:01:00|2024-03-01T10:01:00|2024-03-02T12:01:03|1-02:00:03||4|CANCELLED
1_[9-11]|ann|short|2024-03-01T10:00:00|Unknown|None|Unknown|00:00:00|10:00|1|PENDING
2|bob|long|2024-03-01T10:05:00|2024-03-01T11:00:00|2024-03-01T11:00:00|Unknown|05:30|Partition_Limit|1|RUNNING
3|bob|long|2024-03-01T10:10:00|Unknown|2024-03-01T10:10:00|2024-03-01T10:11:00||UNLIMITED|8|COMPLETED
`

var sacctRecords = []record{
	{ID: "1_4", Runtime: 26*hour + 3*second, Estimate: 48 * hour, Cores: 2048, User: "ann", Partition: "short"},
	{ID: "3", Submit: at(10 * minute), Runtime: minute, Estimate: minute, Cores: 8, User: "bob", Partition: "long"},
	{ID: "2", Submit: at(hour), Runtime: 330 * second, Estimate: 330 * second, Cores: 1, User: "bob", Partition: "long"},
}

func TestSacct(t *testing.T) {
	header, _, _ := strings.Cut(sacctSample, "\n")
	for name, text := range map[string]string{
		"parsable2":      sacctSample,
		"parsable":       strings.ReplaceAll(sacctSample, "\n", "|\n"),
		"commas":         strings.ReplaceAll(sacctSample, "|", ","),
		"tabs":           strings.ReplaceAll(sacctSample, "|", "\t"),
		"long delimiter": strings.ReplaceAll(sacctSample, "|", ";|;"),
		"quotes":         `"` + strings.TrimSuffix(strings.NewReplacer("|", `"|"`, "\n", "\"\n\"").Replace(sacctSample), `"`),
		"prompt":         "$ sacct -P -o JobID,User,Submit\n" + sacctSample,
		"joined exports": strings.Replace(sacctSample, "\n2|", "\n"+header+"\n2|", 1),
	} {
		t.Run(name, func(t *testing.T) {
			got := load(t, text)
			checkRecords(t, got, sacctRecords...)
			checkSkipped(t, got, map[string]int{"job step": 2, "no run time": 1})
			checkNotes(t, got, `^For 2 of 3 jobs, .*perfect estimate`, `^For 1 of 3 jobs, Eligible`, `^For 1 of 3 jobs, the state is RUNNING`)
			if got.Format != "sacct" {
				t.Errorf("read as %s", got.Format)
			}
		})
	}
}

const sacctResources = `JobIDRaw|Submit|ElapsedRaw|TimelimitRaw|ReqCPUS|NNodes|ReqMem|ReqGRES|ReqTRES
1|1700000000|60|2|4|2|100Mc|gpu:v100:2|
2|1700000000|60|2|4|2|1.50Gn|gpu,mic:4|
3|1700000000|60|2|4|2|512||
4|1700000000|60|2||2|0?||cpu=4,gres/gpu:a100=3,gres/gpu=3,gres/gpumem=80G,mem=8G,node=2
5|1700000000|60|2|4|2|0n||gres/gpu:a100=1,gres/gpu:v100=1
`

func TestSacctResources(t *testing.T) {
	job := func(id string, memory int64, gpus int) record {
		return record{ID: id, Runtime: minute, Estimate: 2 * minute, Cores: 4, Memory: memory, GPUs: gpus}
	}
	checkRecords(t, load(t, sacctResources), job("1", 400<<20, 4), job("2", 3<<30, 2), job("3", 512<<20, 0), job("4", 8<<30, 3), job("5", 0, 2))
	retitled := "Job ID;Submit;Elapsed;Time Limit;NCPUS;N Nodes;Req Mem\n1;1700000000;01:00;02:00;4;1;1Gn\n1.0;1700000000;01:00;;4;1;1Gn\n"
	checkRecords(t, load(t, retitled), job("1", 1<<30, 0))
}

const sacctFreeText = `JobID|JobName|User|Submit|Elapsed|NCPUS|SubmitLine
1|a|b|c|ann|2024-03-01T10:00:00|01:00|2|sbatch
2|"plain|ann|2024-03-01T10:00:00|01:00|2|sbatch --wrap 'ls | wc'
3|a|b|ann|2024-03-01T10:00:00|01:00|2|sbatch -J 'a|b'
4|two
lines|ann|2024-03-01T10:00:00|01:00|2|sbatch --wrap 'cd data
make'
5|a|b|ann|2024-03-01T10:00:00|01:00|2|
`

func TestSacctFreeText(t *testing.T) {
	var want []record
	for _, id := range []string{"1", "2", "3", "4", "5"} {
		want = append(want, record{ID: id, Runtime: minute, Estimate: minute, Cores: 2, User: "ann"})
	}
	got := load(t, sacctFreeText)
	checkRecords(t, got, want...)
	checkNotes(t, got, "perfect estimate")

	got = load(t, "JobID|Submit|Elapsed|NCPUS|JobName|User|Comment\n1|2024-03-01T10:00:00|01:00|2|a|b|ann|\n")
	checkRecords(t, got, want[0])
	checkNotes(t, got, "line 2.*part of JobName", "perfect estimate")
}

func TestSacctErrors(t *testing.T) {
	const header = "JobID|Submit|Elapsed|Timelimit|NCPUS\n"
	checkRefusals(t, map[string]string{
		"JobID|State|Start|End\n":                        `^log:1: .*\(Submit\).*\(NCPUS\).*sacct --`,
		"JobID|Submit|Start|NCPUS\n":                     `^log:1: .*\(Elapsed, or Start and End\)`,
		"1|ann|2024-03-01T10:00:00|01:00|2\n":            `^log:1: there is no header.*sacct --`,
		"JobID   JobName   State\n----- ----- -----\n":   `without --parsable2`,
		header + "1|2024-03-01T10:00:00|01:":             `^log:2: the header has 5 columns, and this row has 3`,
		header + "1|2024-03-01T10:00:00|01:00|60|1":      `^log:2: Timelimit is "60", which could be minutes or seconds`,
		header + "1|yesterday|01:00|01:00|1":             `^log:2: Submit is "yesterday"`,
		header + "1.0|2024-03-01T10:00:00|01:00|01:00|1": `^log:2: every id has a point`,
	})
}
