package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

const (
	laneWidth    = 9
	timeWidth    = 13
	mostMessages = 60
)

// lanes are the roles, left to right. All agents of a role share one, and the label says which it was.
var lanes = []string{"broker", "coordinator", "searcher", "manager"}

func sequenceDiagram(messages []sim.Said, all bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%*s  %s\n", timeWidth-3, "time (s)", "broker coordinator searcher manager")
	for i, m := range messages {
		switch hidden := len(messages) - mostMessages; {
		case all || hidden <= 0 || i < mostMessages/2 || i >= mostMessages/2+hidden:
			line := fmt.Sprintf("%*.3f  %s  %s", timeWidth-1, m.At, arrow(lane(m.From), lane(m.To)), label(m))
			out.WriteString(text.Snip(terminal.Cell(line), terminal.Width, "…") + "\n")
		case i == mostMessages/2:
			fmt.Fprintf(&out, "%*s%s left out; --all shows them\n", timeWidth+1, "", terminal.Count(hidden, "message"))
		}
	}
	return out.String()
}

func lane(agent string) int {
	role, _, _ := strings.Cut(agent, "@")
	return max(slices.Index(lanes, role), 0)
}

func arrow(from, to int) string {
	line := []rune(strings.TrimRight(strings.Repeat("│"+strings.Repeat(" ", laneWidth-1), len(lanes)), " "))
	for i := min(from, to)*laneWidth + 1; i < max(from, to)*laneWidth; i++ {
		line[i] = '─'
	}
	switch {
	case from < to:
		line[from*laneWidth], line[to*laneWidth-1] = '├', '▶'
	case from > to:
		line[from*laneWidth], line[to*laneWidth+1] = '┤', '◀'
	default:
		line[from*laneWidth] = '↻'
	}
	return string(line)
}

// label names the site of the agent at the far end, which the lane does not tell.
func label(m sim.Said) string {
	far := m.To
	if lane(m.From) > lane(m.To) {
		far = m.From
	}
	_, site, _ := strings.Cut(far, "@")
	return fmt.Sprintf("%s: %s, %s", site, m.Performative, m.Gist)
}
