package trace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// A file must show what it is within this many bytes, and this many lines that are not blank.
const (
	openingSize  = 64 << 10
	openingLines = 100
)

// opening is the start of a file, from which its format is told.
type opening struct {
	text  string
	lines []numberedLine
	// header is the line that names columns, or nil.
	header *header
}

type numberedLine struct {
	number int
	text   string
}

func newOpening(text string) *opening {
	o := &opening{text: text}
	for l := newLines("", strings.NewReader(text)); len(o.lines) < openingLines && l.next(); {
		if line := string(l.text); strings.TrimSpace(line) != "" {
			o.lines = append(o.lines, numberedLine{l.number, line})
		}
	}
	o.header = findHeader(o.lines)
	return o
}

// binary tells archives and the like from text, which may have a stray NUL further down.
func (o *opening) binary() bool { return strings.Contains(o.text[:min(len(o.text), 16)], "\x00") }

const knownFormats = "a trace is in the Standard Workload Format, the output of sacct --parsable2, a Batsim workload, " +
	"or CSV with a header such as id,submit,runtime,cores"

// mistakes are files that people take for traces, each known by one of its lines.
var mistakes = []struct{ line, advice string }{
	{`(?i)^\s*<(graphml|graph\s)`, "this is a GraphML topology, not a trace; name it in a scenario, as network.file"},
	{`(?i)^\s*<(!doctype html|html)`, "this is a web page, not a trace; download the file itself"},
	{`^version https://git-lfs`, "this is a Git LFS pointer, not the trace itself; fetch that with git lfs pull"},
	{`^\{?\s*(sites|workloads|network|market|policy)\s*:`, "this looks like a scenario, not a trace; a scenario's name must end in .yaml or .yml"},
	{`(?i)^\s*JobID(Raw)?\s+\w`, "this is sacct's output without --parsable2, which cuts values short; export it with: " + sacctCommand},
	{`^[^|]*\|[^|]*\|`, "there is no header that names the columns; if this is from sacct, leave out --noheader: " + sacctCommand},
	{`^\s*\[\s*(\{|$)`, "this is a JSON list, but a Batsim workload is an object with nb_res, jobs and profiles"},
	{`^"?\d[^,;\t]*([,;\t][^,;\t]*){2}`, "there is no header that names the columns; add a first line such as id,submit,runtime,cores"},
}

// refuse says why a file of no known format is not a trace.
func (o *opening) refuse(path string) error {
	switch {
	case strings.Contains(o.text, "\x00"):
		return input.Errorf(path, 0, "is not text; unpack an archive other than gzip, and save a spreadsheet as CSV in UTF-8")
	case len(o.lines) == 0 && len(o.text) < openingSize:
		return input.Errorf(path, 0, "is empty; %s", knownFormats)
	case len(o.lines) == 0 || len(o.lines[0].text) == openingSize:
		return input.Errorf(path, 1, "there is no header or record within the limit of %d KiB; %s", openingSize>>10, knownFormats)
	}
	for _, mistake := range mistakes {
		sign := regexp.MustCompile(mistake.line)
		if i := slices.IndexFunc(o.lines, func(l numberedLine) bool { return sign.MatchString(l.text) }); i >= 0 {
			return input.Errorf(path, o.lines[i].number, "%s", mistake.advice)
		}
	}
	return input.Errorf(path, o.lines[0].number, "%.40q is not the start of a trace; %s", o.lines[0].text, knownFormats)
}
