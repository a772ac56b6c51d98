package sweep

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// Shard is the I-th of N parts of a sweep, counted from 1. The parts take the trials in turn, so
// each gets its share of the slow points.
type Shard struct{ I, N int }

// Whole is the shard that has every trial.
var Whole = Shard{1, 1}

// ParseShard reads the argument of --shard.
func ParseShard(text string) (Shard, error) {
	s, ok := parseShard(text, "/")
	if !ok {
		return s, input.Errorf("--shard "+text, 0, "write I/N, with I from 1 to N, such as 2/8")
	}
	return s, nil
}

func parseShard(text, between string) (Shard, bool) {
	i, n, _ := strings.Cut(text, between)
	var s Shard
	s.I, _ = strconv.Atoi(i) // what is no number is out of range
	s.N, _ = strconv.Atoi(n)
	return s, 1 <= s.I && s.I <= s.N && s.N <= maxTrials
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.I, s.N) }

// file is the shard's name in those of files.
func (s Shard) file() string { return fmt.Sprintf("%d-of-%d", s.I, s.N) }

func (s Shard) has(trial int) bool { return trial%s.N == s.I-1 }
