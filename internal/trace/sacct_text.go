package trace

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// maxSurplus bounds the search for the cells that a row's surplus separators belong to.
const maxSurplus = 32

// fit mends rows whose free text holds a line break or the separator, since sacct escapes neither.
func (s *sacctReader) fit(cells []string, l *lines) ([]string, error) {
	if s.continuesLastCell(cells) {
		return nil, nil
	}
	if len(cells) < len(s.titles) && s.isFreeText(len(cells)-1) {
		cells = s.joinLines(cells, l)
	}
	switch last := len(s.titles) - 1; {
	case len(cells) == len(s.titles), len(cells) == last && s.titles[last] == "":
		return cells, nil
	case len(cells) < len(s.titles):
		return nil, s.wrongWidth(cells, "if the file was cut short, export it again")
	}
	// With commas between the columns, there is no telling where a TRES list ends.
	if s.separator != "," || s.tres == nil {
		if mended := s.absorbSurplus(cells); mended != nil {
			return mended, nil
		}
	}
	if len(cells) == len(s.titles)+1 && cells[len(s.titles)] == "" {
		return cells[:len(s.titles)], nil
	}
	return nil, s.wrongWidth(cells, fmt.Sprintf("a value may contain %q, so export the log with: %s", s.separator, sacctCommand))
}

func (s *sacctReader) isFreeText(index int) bool {
	return slices.Contains(s.freeText, column{index: index})
}

// continuesLastCell knows the further lines of a last column such as SubmitLine: they begin with no id.
func (s *sacctReader) continuesLastCell(cells []string) bool {
	last := len(s.titles) - 1
	if s.titles[last] == "" {
		last--
	}
	return len(cells) <= last && s.read > 0 && s.isFreeText(last) && slices.Contains(s.roles[roleID], column{}) && !startsWithDigit(cells[0])
}

// joinLines completes a row that broke off in free text, which is never read and so need not be whole.
func (s *sacctReader) joinLines(cells []string, l *lines) []string {
	for len(cells) < len(s.titles) && s.isFreeText(len(cells)-1) && l.next() {
		more := strings.Split(string(l.text), s.separator)
		if len(more) >= len(s.titles) && len(cells) > 1 {
			break // a row of its own, so this one was cut short
		}
		cells = append(cells, more[1:]...)
	}
	return cells
}

// absorbSurplus returns the likeliest reading in which every cell is of its column's kind, or nil.
func (s *sacctReader) absorbSurplus(cells []string) (mended []string) {
	var first row
	learnt := s.notation
	for reading := range s.readings(cells) {
		r, err := s.parse(s, reading)
		s.notation = learnt
		switch {
		case err != nil && !isAmbiguous(err), r.id != "" && !startsWithDigit(r.id):
		case mended == nil:
			mended, first = reading, r
		case !reflect.DeepEqual(r, first):
			s.doubtful = append(s.doubtful, s.line)
			return mended
		}
	}
	return mended
}

// readings gives the surplus to each free text in turn, then shares it between each two: a job's
// name is often in its command line too.
func (s *sacctReader) readings(cells []string) iter.Seq[[]string] {
	surplus := len(cells) - len(s.titles)
	texts := s.freeText[:min(len(s.freeText), 12)]
	return func(yield func([]string) bool) {
		for _, c := range texts {
			if !yield(slices.Concat(cells[:c.index], cells[c.index+surplus:])) {
				return
			}
		}
		for share := 1; share < min(surplus, maxSurplus); share++ {
			for _, left := range texts {
				for _, right := range texts {
					if left.index < right.index &&
						!yield(slices.Concat(cells[:left.index], cells[left.index+share:right.index+share], cells[right.index+surplus:])) {
						return
					}
				}
			}
		}
	}
}

func (s *sacctReader) noteDoubts() {
	if len(s.doubtful) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("In %d of the rows, first on line %d, a %q could belong to more than one column; it is taken as part of %s where that fits.",
			len(s.doubtful), s.doubtful[0], s.separator, s.titles[s.freeText[0].index]))
	}
}
