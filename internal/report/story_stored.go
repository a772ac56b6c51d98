package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

// StoredReceipt tells what a jobs.csv holds of a job, for a run that cannot be made again.
func StoredReceipt(jobs io.Reader, workload, id string) (*Receipt, error) {
	rows := csv.NewReader(jobs)
	header, err := rows.Read()
	for rows.ReuseRecord = true; err == nil; {
		var cells []string
		if cells, err = rows.Read(); err == nil && len(cells) > 1 && cells[0] == asText(id) && cells[1] == asText(workload) {
			return receiptOf(workload, id, func(column string) string {
				if i := slices.Index(header, column); i >= 0 {
					return cells[i]
				}
				return ""
			}), nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("has no job %s of %s", id, workload)
	}
	return nil, err
}

var outcomes = map[string]market.Outcome{
	"REJECTED": market.Rejected, "COMPLETED_SUCCESSFULLY": market.Completed, "COMPLETED_WALLTIME_REACHED": market.Killed,
	"COMPLETED_KILLED": market.Cancelled, "COMPLETED_FAILED": market.Failed,
}

func receiptOf(workload, id string, cell func(column string) string) *Receipt {
	cores, _ := strconv.Atoi(cell("requested_number_of_resources"))
	r := &Receipt{
		Job: id, Workload: workload, Outcome: outcomes[cell("final_state")].String(), Site: cell("site"), Messages: []sim.Said{},
		Request: fmt.Sprintf("Submitted at %s at %s s, for %s.", cell("origin"), cell("submission_time"), terminal.Count(cores, "core")),
		End:     fmt.Sprintf("It never started: %s.", cell("reason")),
	}
	if value := cell("value"); value != "" {
		r.Request += fmt.Sprintf(" It was worth %s credits.", value)
	}
	if cell("starting_time") == "" {
		return r
	}
	r.Wait, r.Mechanism = fmt.Sprintf("It waited %s s.", cell("waiting_time")), fmt.Sprintf("It was placed by %s.", cell("mechanism"))
	r.Price = fmt.Sprintf("It paid %s credits, and had cost the seller %s.", cell("price"), cell("cost"))
	r.End = fmt.Sprintf("It ran at %s from %s s for %s s, and ended as %s.", r.Site, cell("starting_time"), cell("execution_time"),
		strings.TrimSuffix(r.Outcome+": "+cell("reason"), ": "))
	return r
}
