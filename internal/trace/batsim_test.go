package trace

import (
	"strings"
	"testing"
)

const batsimSample = `{"description": {"any": [1]}, "nb_res": 4,
"jobs": [
  {"id": "late", "subtime": 2.5, "res": 2, "profile": 1},
  {"id": 7, "subtime": 0, "walltime": 5, "res": 1, "profile": "long", "user": "ann"},
  {"id": 8, "subtime": 0, "walltime": -1, "res": 0, "profile": "long"}
],
"profiles": {
  "1": {"type": "DelayProfile", "delay": 0.25},
  "long": {"type": "delay", "delay": 1e1},
  "unused": {"type": "parallel", "cpu": [1, 2]}
}}
`

func TestBatsim(t *testing.T) {
	got := load(t, batsimSample)
	checkRecords(t, got,
		record{ID: "7", Runtime: 10 * second, Estimate: 5 * second, Cores: 1, User: "ann"},
		record{ID: "late", Submit: at(5 * second / 2), Runtime: second / 4, Estimate: second / 4, Cores: 2})
	checkSkipped(t, got, map[string]int{"no processors": 1})
	if got.Format != "Batsim" || got.Cores != 4 {
		t.Errorf("got %s on %d cores", got.Format, got.Cores)
	}
}

func TestBatsimErrors(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(batsimSample, old, replacement, 1) }
	checkRefusals(t, map[string]string{
		with(`"profile": 1`, `"profile": "unused"`): `^log:10: .*job late uses, has the type "parallel"`,
		with(`"profile": 1`, `"profile": "gone"`):   `^log:3: job late uses the profile "gone", which is not among`,
		with(`"res": 1`, `"res": "one"`):            `^log:4: res is "one", which is not a number`,
		with(`"res": 1`, "\n\"res\" 1"):             `^log:5: not valid JSON`,
		with(`"ann"},`, `"ann"}`):                   `^log:5: not valid JSON`,
		with(`, "delay": 0.25`, ``):                 `^log:8: .*needs a "delay"`,
		with(`"nb_res": 4`, `"nb_res": -4`):         `^log:1: nb_res is "-4"`,
		batsimSample[:150]:                          `^log:4: the JSON ends too early`,
		batsimSample + "{}":                         `more after the closing brace`,
		`{"jobs": [3]}`:                             `a job must be an object, not 3`,
		`{"jobs": [{"job_id": 3}]}`:                 `no profile.*sacct --`,
		`{"sites": []}`:                             `no "jobs"`,
		`{"a": "` + strings.Repeat("x", 3*maxValue): `limit of 16 MiB`,
	})
}
