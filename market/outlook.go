package market

import (
	"slices"
	"sort"
)

// Outlook is when a resource's cores are expected to come free, if jobs start strictly in order.
// It counts cores alone.
type Outlook struct {
	// Idle is the resource's lot with nothing running.
	Idle Lot `json:"idle"`
	// Freed is in order of time, and adds up to all the cores.
	Freed []Freed `json:"freed"`
}

// Freed is some cores and the time from which they are free.
type Freed struct {
	At    Time `json:"at"`
	Cores int  `json:"cores"`
}

// Finish returns when a job that is added now would end, or Never if the resource cannot serve it.
func (o *Outlook) Finish(c *Claim, now Time) Time {
	if !o.Idle.Serves(c) {
		return Never
	}
	last, _ := o.enough(c.Job.Cores)
	return max(o.Freed[last].At, now).Add(o.Idle.Resource.Takes(c.Job))
}

// Add plans for a job that the resource can serve.
func (o *Outlook) Add(c *Claim, now Time) {
	last, spare := o.enough(c.Job.Cores)
	end := max(o.Freed[last].At, now).Add(o.Idle.Resource.Takes(c.Job))
	if o.Freed[last].Cores = spare; spare == 0 {
		last++
	}
	rest := o.Freed[last:]
	at := sort.Search(len(rest), func(i int) bool { return rest[i].At > end })
	if last == 0 {
		o.Freed = slices.Insert(rest, at, Freed{end, c.Job.Cores})
		return
	}
	// Moving the earlier entries into a slot that has just come free saves growing the list.
	o.Freed = o.Freed[last-1:]
	o.Freed[copy(o.Freed, rest[:at])] = Freed{end, c.Job.Cores}
}

// enough returns the index at which so many cores have come free, and how many more than that.
func (o *Outlook) enough(cores int) (last, spare int) {
	for spare = o.Freed[0].Cores - cores; spare < 0; spare += o.Freed[last].Cores {
		last++
	}
	return last, spare
}
