package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// The fields of the Standard Workload Format that a simulation uses, counted from 0.
const (
	swfID        = 0
	swfSubmit    = 1
	swfRuntime   = 3
	swfAllocated = 4
	swfRequested = 7
	swfEstimate  = 8
	swfUser      = 11
	swfPartition = 15
	swfFields    = 18
)

var swfSize = regexp.MustCompile(`(?i)^;\s*Max(Procs|Nodes)\s*:\s*(\d+)`)

func readSWF(b *builder, r io.Reader) error {
	sizes := map[string]int{}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	for lines.Scan() && lines.Err() == nil {
		b.line++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) > 0 && line[0] != ';' {
			if err := b.addSWF(line); err != nil {
				return err
			}
		} else if m := swfSize.FindSubmatch(line); m != nil {
			sizes[strings.ToLower(string(m[1]))], _ = strconv.Atoi(string(m[2]))
		}
	}
	if b.line++; errors.Is(lines.Err(), bufio.ErrTooLong) {
		return b.errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	}
	b.Cores = cmp.Or(sizes["procs"], sizes["nodes"])
	return lines.Err()
}

func (b *builder) addSWF(line []byte) error {
	var fields [swfFields][]byte
	if n := splitFields(line, fields[:]); n < swfFields {
		return b.errorf("a record of the Standard Workload Format has %d fields, and this line has %d", swfFields, n)
	}
	var numbers [swfEstimate + 1]float64
	for _, i := range [...]int{swfSubmit, swfRuntime, swfAllocated, swfRequested, swfEstimate} {
		var ok bool
		if numbers[i], ok = parseNumber(fields[i]); !ok {
			return b.errorf("field %d is %.40q, which is not a number", i+1, fields[i])
		}
	}
	name := func(field []byte) string {
		if string(field) == "-1" {
			return ""
		}
		return b.intern(field)
	}
	r := row{
		id: string(fields[swfID]), user: name(fields[swfUser]), partition: name(fields[swfPartition]),
		submit: numbers[swfSubmit], runtime: numbers[swfRuntime], estimate: numbers[swfEstimate], cores: numbers[swfRequested],
	}
	if r.cores <= 0 {
		r.cores = numbers[swfAllocated]
	}
	return b.add(&r)
}

// splitFields fills fields with the first words of the line, and returns how many it found.
// It is bytes.Fields without the allocation, which would double the time to read a trace.
func splitFields(line []byte, fields [][]byte) int {
	i := 0
	for n := range fields {
		for i < len(line) && line[i] <= ' ' {
			i++
		}
		start := i
		for i < len(line) && line[i] > ' ' {
			i++
		}
		if fields[n] = line[start:i]; i == start {
			return n
		}
	}
	return len(fields)
}

func parseNumber(field []byte) (float64, bool) {
	if n, err := strconv.Atoi(string(field)); err == nil {
		return float64(n), true
	}
	x, err := strconv.ParseFloat(string(field), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}
