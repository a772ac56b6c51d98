package trace

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// role is what a column says of a job.
type role int

const (
	roleID role = iota
	roleSubmit
	roleStart
	roleEnd
	roleRuntime
	roleEstimate
	roleWaited
	roleDeadline
	roleCores
	roleMemory
	roleGPUs
	roleType
	roleUser
	rolePartition
	roleBudget
	roleBid
	roles
)

// vocabulary lists the names of each role's columns, in lower case without punctuation, the best first.
type vocabulary [roles][]string

// column is a place in a row. Its unit is in seconds or bytes, or zero if its title names none.
type column struct {
	index int
	unit  float64
}

// header is the line that names a table's columns.
type header struct {
	headerLine int
	separator  string
	// quoting says whether quotes enclose cells, or are just text.
	quoting bool
	titles  []string
	// words are those of each title, in lower case.
	words [][]string
}

const maxColumns = 1000

// firstGap finds a separator of the user's own, as sacct --delimiter allows.
var firstGap = regexp.MustCompile(`^[A-Za-z]+([^\w\s"]+)[A-Za-z]`)

// findHeader returns the line that names the most known columns, if any names two.
func findHeader(lines []numberedLine) (best *header) {
	most := 1
	for _, line := range lines {
		separators := []string{"|", "\t", ";", ","}
		if m := firstGap.FindStringSubmatch(line.text); m != nil {
			separators = slices.Insert(separators, 0, m[1])
		}
		for _, separator := range separators {
			// A line that begins with a semicolon is otherwise a comment of an SWF file.
			if gaps := strings.Count(line.text, separator); gaps == 0 || gaps >= maxColumns || separator != ";" && strings.HasPrefix(strings.TrimSpace(line.text), ";") {
				continue
			}
			h := newHeader(line, separator)
			if n := h.known(); n > most && (n > 2 || line.text[0] != '#' && line.text[0] != ';') {
				best, most = h, n
			}
		}
		if best != nil && len(best.columns(&csvNames).missing()) == 0 {
			break
		}
	}
	return best
}

func newHeader(line numberedLine, separator string) *header {
	h := &header{headerLine: line.number, separator: separator}
	h.quoting = separator == "," || separator == ";" || separator == "\t" || separator == "|" && strings.Contains(line.text, `"`)
	titles, _ := (&splitter{header: h}).split(line.text)
	for _, title := range titles {
		h.titles = append(h.titles, strings.TrimSpace(title))
		h.words = append(h.words, strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }))
	}
	return h
}

func (h *header) known() (n int) {
	found := h.columns(&csvNames)
	for i := range h.titles {
		if found.include(i) || slices.Contains(sacctFields, h.key(i)) {
			n++
		}
	}
	return n
}

func (h *header) key(i int) string { return strings.Join(h.words[i], "") }

// find returns the columns that have one of the names, in the order of the names. A title may end in one of the units.
func (h *header) find(units map[string]float64, names ...string) (found []column) {
	for i, words := range h.words {
		if slices.Contains(names, h.key(i)) {
			found = append(found, column{i, 0})
		} else if last := len(words) - 1; last > 0 && units[words[last]] != 0 && slices.Contains(names, strings.Join(words[:last], "")) {
			found = append(found, column{i, units[words[last]]})
		}
	}
	rank := func(c column) int {
		words := h.words[c.index]
		if c.unit != 0 {
			words = words[:len(words)-1]
		}
		return slices.Index(names, strings.Join(words, ""))
	}
	slices.SortStableFunc(found, func(a, b column) int { return rank(a) - rank(b) })
	return found
}

// layout gives each role's columns. A row's value is the first that they give.
type layout [roles][]column

func (h *header) columns(names *vocabulary) *layout {
	var l layout
	for r := range roles {
		switch {
		case r >= roleSubmit && r <= roleDeadline:
			l[r] = h.find(secondsIn, names[r]...)
		case r == roleMemory:
			l[r] = h.find(bytesIn, names[r]...)
		default:
			l[r] = h.find(nil, names[r]...)
		}
	}
	return &l
}

func (l *layout) include(index int) bool {
	return slices.ContainsFunc(l[:], func(columns []column) bool {
		return slices.ContainsFunc(columns, func(c column) bool { return c.index == index })
	})
}

// missing returns those roles without a column that no job can do without.
func (l *layout) missing() (absent []role) {
	for _, r := range []role{roleSubmit, roleRuntime, roleCores} {
		if l[r] == nil && (r != roleRuntime || l[roleStart] == nil || l[roleEnd] == nil) {
			absent = append(absent, r)
		}
	}
	return absent
}

// describe lists the roles in a format's own words.
func describe(absent []role, words map[role]string) string {
	var parts []string
	for _, r := range absent {
		parts = append(parts, words[r])
	}
	return strings.Join(parts, ", nor for ")
}
