package trace

import (
	"bytes"
	"cmp"
	"io"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// The fields of the Standard Workload Format that a simulation uses, counted from 0.
const (
	swfID        = 0
	swfSubmit    = 1
	swfRuntime   = 3
	swfAllocated = 4
	swfRequested = 7
	swfEstimate  = 8
	swfMemory    = 9
	swfUser      = 11
	swfPartition = 15
	swfFields    = 18
)

var (
	swfComment = regexp.MustCompile(`^\s*;+\s*[A-Za-z][^;]*:`)
	swfSize    = regexp.MustCompile(`(?i)^"?;+\s*Max(Procs|Nodes|Records)\s*[:=]\s*(\d{1,3}(?:,\d{3})+|\d+)`)
)

func isSWF(o *opening) bool {
	return slices.ContainsFunc(o.lines, func(l numberedLine) bool {
		return swfComment.MatchString(l.text) || countNumbers(strings.Fields(l.text)) >= 4 && !strings.ContainsAny(l.text, ":|<") ||
			countNumbers(strings.FieldsFunc(l.text, isSeparator)) >= swfFields && strings.Contains(l.text, "-1")
	}) || len(o.lines) > 0 && strings.HasPrefix(o.lines[0].text, "; ")
}

func isSeparator(c rune) bool { return c == ',' || c == ';' }

func countNumbers(words []string) (n int) {
	for _, word := range words {
		if _, ok := plainNumber(strings.TrimSpace(word)); ok {
			n++
		}
	}
	return n
}

type swfReader struct {
	*builder
	notation
	sizes  map[string]int
	fields [swfFields][]byte
	// numbered are the names of users and partitions that are small numbers, as nearly all are.
	numbered  [1024]string
	hasMemory bool
	// title is the first line that was passed over as words above the records.
	title int
}

func readSWF(b *builder, _ *opening, text io.Reader) error {
	s := &swfReader{builder: b, sizes: map[string]int{}, notation: notation{pointByDefault: true}}
	l := newLines(b.path, text)
	for l.next() {
		b.line = l.number
		if err := s.readLine(l.text); err != nil {
			return err
		}
	}
	if err := l.err(); err != nil {
		return err
	}
	b.Cores = cmp.Or(s.sizes["procs"], s.sizes["nodes"])
	if b.read == 0 && b.Cores == 0 && s.title > 0 {
		b.line = s.title
		return b.errorf("this line is no record, and none follows; %s", knownFormats)
	}
	if s.hasMemory {
		s.convertMemory()
	}
	return nil
}

func (s *swfReader) readLine(line []byte) error {
	n := splitFields(line, &s.fields)
	if n == 0 {
		return nil
	}
	if first := s.fields[0]; first[0] == ';' || first[0] == '#' || first[0] == '`' || bytes.HasPrefix(first, []byte(`";`)) {
		return s.readComment(bytes.TrimSpace(line))
	}
	if n < swfFields || isSeparator(rune(s.fields[0][len(s.fields[0])-1])) {
		n = max(n, s.splitAtSeparators(line))
	}
	switch {
	case n < swfFields && len(bytes.Trim(line, ",; \t")) == 0, n >= swfFields && len(s.fields[swfID])+len(s.fields[swfSubmit]) == 0:
		return nil
	case s.read == 0 && isTitle(string(line)):
		s.title = cmp.Or(s.title, s.line)
		return nil
	case n < swfFields:
		return s.errorf("a record of the Standard Workload Format has %d fields, and this line has %d", swfFields, n)
	}
	return s.readRecord()
}

// isTitle tells words above the first record from a damaged record, which is mostly numbers.
func isTitle(line string) bool {
	words := strings.FieldsFunc(line, func(c rune) bool { return unicode.IsSpace(c) || isSeparator(c) })
	return 2*countNumbers(words) <= len(words)
}

func (s *swfReader) readComment(line []byte) error {
	m := swfSize.FindSubmatch(line)
	if m == nil {
		return nil
	}
	key := strings.ToLower(string(m[1]))
	size, err := strconv.ParseInt(strings.ReplaceAll(string(m[2]), ",", ""), 10, 32)
	switch {
	case key == "records" && s.Records == nil:
		// The count is often wrong, so it only saves growing the slice.
		s.Records = make([]workload.Record, 0, min(size, 1<<18))
	case key != "records" && err != nil:
		return s.errorf("%.40s is not a number of processors", m[2])
	}
	s.sizes[key] = max(s.sizes[key], int(size))
	return nil
}

func (s *swfReader) readRecord() error {
	var numbers [swfMemory + 1]float64
	for _, i := range [...]int{swfSubmit, swfRuntime, swfAllocated, swfRequested, swfEstimate, swfMemory} {
		var ok bool
		if numbers[i], ok = integer(s.fields[i]); ok {
			continue
		}
		var err error
		if numbers[i], err = s.number(string(s.fields[i])); err != nil {
			return s.errorf("field %d is %.40q, which %w", i+1, s.fields[i], err)
		}
	}
	r := row{
		id: s.keep(s.fields[swfID]), user: s.name(swfUser), partition: s.name(swfPartition),
		submit: numbers[swfSubmit], runtime: numbers[swfRuntime], estimate: numbers[swfEstimate],
		cores: numbers[swfRequested], memory: numbers[swfMemory],
	}
	s.hasMemory = s.hasMemory || r.memory > 0
	if r.cores <= 0 {
		r.cores = numbers[swfAllocated]
	}
	return s.add(&r)
}

func (s *swfReader) name(field int) string {
	name := s.fields[field]
	n, ok := integer(name)
	switch {
	case n == unknown, string(name) == "-1.0":
		return ""
	case !ok || int(n) >= len(s.numbered):
		return s.intern(name)
	case s.numbered[int(n)] == "":
		s.numbered[int(n)] = strconv.Itoa(int(n))
	}
	return s.numbered[int(n)]
}

// convertMemory turns the field's kilobytes per processor into bytes per job. Some converters write
// the latter to begin with, which shows in requests that no processor could meet.
func (s *swfReader) convertMemory() {
	const plausible = 64 << 20 // kB
	given, implausible := 0, 0
	for i := range s.Records {
		if memory := s.Records[i].Memory; memory > plausible {
			given, implausible = given+1, implausible+1
		} else if memory > 0 {
			given++
		}
	}
	if 2*implausible > given {
		s.Notes = append(s.Notes, "Requested memory is read as bytes for the whole job, since as kB per processor most requests would exceed 64 GiB a processor.")
		return
	}
	for i := range s.Records {
		r := &s.Records[i]
		r.Memory = int64(min(float64(r.Memory)*1024*float64(r.Cores), maxMemory))
	}
}

// splitAtSeparators reads a line that a spreadsheet saved. It leaves the fields alone unless it has enough.
func (s *swfReader) splitAtSeparators(line []byte) (most int) {
	for _, separator := range []string{";", ","} {
		cells := bytes.SplitN(line, []byte(separator), swfFields+1)
		if most = max(most, len(cells)); len(cells) >= swfFields {
			for i := range s.fields {
				s.fields[i] = bytes.Trim(cells[i], "\" \t")
			}
			break
		}
	}
	return most
}

// splitFields fills fields with the first words of the line, and returns how many it found.
// It is bytes.Fields without the allocation, and without a branch on each byte, which is often mispredicted.
func splitFields(line []byte, fields *[swfFields][]byte) int {
	var edges [2 * swfFields]int
	var n, wasInWord uint
	for i, c := range line {
		if n >= uint(len(edges)) {
			break
		}
		inWord := (' ' - uint(c)) >> (bits.UintSize - 1)
		edges[n] = i
		n, wasInWord = n+(inWord^wasInWord), inWord
	}
	if n%2 == 1 {
		edges[n] = len(line)
		n++
	}
	for i := range n / 2 {
		fields[i] = line[edges[2*i]:edges[2*i+1]]
	}
	return int(n / 2)
}

// integer reads the short whole numbers that nearly every field holds.
func integer(field []byte) (float64, bool) {
	if string(field) == "-1" {
		return unknown, true
	}
	n := 0
	for _, c := range field {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int(c-'0')
	}
	return float64(n), len(field) > 0 && len(field) < 10
}
