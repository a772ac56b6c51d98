package machine

import (
	"cmp"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

const hoursExample = `write hours like "18:00-08:00", "6pm-8am" or "mon-fri 18-8, sat-sun"`

var dayGroups = map[string]daySet{
	"weekday": weekdays, "weekdays": weekdays, "workdays": weekdays,
	"weekend": weekend, "weekends": weekend,
	"daily": everyDay, "everyday": everyDay, "always": everyDay, "24/7": everyDay,
}

// respellings bring what people type to words that are each a day, a range of days or a range of times.
var respellings = []struct{ pattern, word string }{
	{`\s*[-–—]\s*|\s+(?:to|until|till|through)\s+`, "-"},
	{`(\d)\s*([ap])\.?m\b\.?`, "${1}${2}m"},
	{`\ball[ -]day\b`, "0-24"},
	{`\bevery\s+day\b`, "daily"},
	{`\b(?:and|on|from|every)\b|[&+]`, " "},
}

// ParseHours reads hours as people write them, in any letter case:
//
//	18:00-08:00    18-8    6pm-8am    weekends
//	mon-fri 18:00-08:00, sat-sun
//	mon, wed 12-13, 18-24
//
// Days without times are whole days. Times without days take the days of the times before them, or else all.
// A night belongs to the day on which it begins. The empty string means always.
func ParseHours(text string) (Hours, error) {
	if strings.TrimSpace(text) == "" {
		return Hours{}, nil
	}
	text = strings.ToLower(text)
	for _, r := range respellings {
		text = regexp.MustCompile(r.pattern).ReplaceAllString(text, r.word)
	}
	var clauses []clause
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		parsed, err := parseClauses(strings.Fields(part))
		if err != nil {
			return Hours{}, err
		}
		clauses = append(clauses, parsed...)
	}
	if len(clauses) == 0 {
		return Hours{}, fmt.Errorf("there are no days or times; %s", hoursExample)
	}
	periods, err := joinClauses(clauses)
	if err != nil || slices.Contains(periods, period{everyDay, 0, minutesPerDay}) {
		return Hours{}, err
	}
	return Hours{periods}, nil
}

// A clause is some days and their times. Either may be missing.
type clause struct {
	days  daySet
	times []period
}

// parseClauses reads the words between two commas: "mon-fri 18-8", "18-8 mon-fri" or "mon-fri 18-8 sat-sun".
func parseClauses(words []string) (clauses []clause, err error) {
	var c clause
	var timesLead bool
	for i, word := range words {
		isTime := dayGroups[word] == 0 && startsWithTime(word)
		if i == 0 {
			timesLead = isTime
		}
		if isTime == timesLead && c.days != 0 && c.times != nil {
			clauses, c = append(clauses, c), clause{}
		}
		if isTime {
			var p period
			p, err = parseTimes(word)
			c.times = append(c.times, p)
		} else {
			var days daySet
			days, err = parseDays(word)
			c.days |= days
		}
		if err != nil {
			return nil, err
		}
	}
	if len(words) > 0 {
		clauses = append(clauses, c)
	}
	return clauses, nil
}

// joinClauses decides what the commas mean, as in "mon, wed 9-17" and "sat-sun, mon-fri 18-8".
func joinClauses(clauses []clause) (periods []period, err error) {
	var untimed daySet // named since the last times
	singleDays, days := true, everyDay
	for _, c := range clauses {
		singleDays = singleDays && bits.OnesCount8(uint8(c.days)) == 1
		if c.times == nil {
			untimed |= c.days
			continue
		}
		switch {
		case untimed == 0:
			days = cmp.Or(c.days, days)
		case singleDays:
			days = untimed | c.days
		case untimed&weekdays == 0 && c.days&weekend == 0:
			periods = append(periods, period{untimed, 0, minutesPerDay})
			days = cmp.Or(c.days, everyDay)
		default:
			return nil, fmt.Errorf(`%q could mean whole days or the times after it: add "all day", or drop the comma`, untimed)
		}
		for _, p := range c.times {
			periods = append(periods, period{days, p.start, p.end})
		}
		untimed, singleDays = 0, true
	}
	if untimed != 0 {
		periods = append(periods, period{untimed, 0, minutesPerDay})
	}
	return periods, nil
}

func parseDays(word string) (daySet, error) {
	word = strings.TrimSuffix(word, ":")
	if group, ok := dayGroups[word]; ok {
		return group, nil
	}
	from, to, isRange := strings.Cut(word, "-")
	if !isRange {
		to = from
	}
	first, last := dayNumber(from), dayNumber(to)
	if first < 0 || last < 0 {
		return 0, fmt.Errorf("%q is not a day, a range of days or a range of times; %s", word, hoursExample)
	}
	days := daySet(1) << last
	for day := first; day != last; day = (day + 1) % 7 {
		days |= 1 << day
	}
	return days, nil
}

// dayNumber takes "tu", "tues", "tuesday" and "tuesdays". It returns -1 for what is not a day.
func dayNumber(word string) int {
	word = strings.TrimSuffix(word, ".")
	return slices.IndexFunc(dayNames[:], func(name string) bool { return len(word) >= 2 && strings.HasPrefix(name+"s", word) })
}
