package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Story is everything that a run can tell of one job.
type Story struct {
	Result   *Result
	Job      JobResult
	Handling market.Handling
	// Award is the last that a coordinator made for it, or nil.
	Award *protocols.Award
	// Quotes are the sellers' answers in its last tender.
	Quotes []Quote
	// Reservations lists where cores were kept for it.
	Reservations []Reserved
	// NoRoom counts the searches that found no seller with room for it.
	NoRoom int
	// Ahead counts the jobs that started, while it waited, on resources that could have run it. Of
	// those, Later had been submitted after it, and Higher had bid more.
	Ahead, Later, Higher int
	Messages             []Said
}

// Quote is a seller's answer to a call for proposals.
type Quote struct {
	Seller string `json:"seller"`
	// Ask is nil if it refused.
	Ask *market.Rate `json:"ask"`
}

// Reserved is a reservation: when it was made, where, and the start that it promised.
type Reserved struct {
	At, Start market.Time
	Seller    string
}

// Said is one message.
type Said struct {
	At           float64                `json:"at"`
	From         string                 `json:"from"`
	To           string                 `json:"to"`
	Performative protocols.Performative `json:"performative"`
	Gist         string                 `json:"gist"`
}

// ErrUnknownJob reports an id that fits no job, or several.
var ErrUnknownJob = errors.New("no single job has the id")

// Explain runs the scenario again, and follows the job whose job_id is given. Where several
// workloads have that id, write WORKLOAD!ID. The progress function may be nil.
func Explain(ctx context.Context, s *Scenario, id string, progress func(share float64)) (*Story, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	in, err := s.draw(s.layout(), s.Seed)
	if err != nil {
		return nil, err
	}
	l := listener{about: map[protocols.ConversationID]bool{}, adverts: map[seat]Said{}}
	if l.job, err = in.find(id); err != nil {
		return nil, err
	}
	if l.Result, err = in.run(ctx, virtual.NewSystem(), arm{policy: s.Policy}, Watch{Message: l.hear, Progress: progress}); err != nil {
		return nil, err
	}
	for j := range l.Result.Jobs() {
		if j.ID == l.job {
			l.Job = *j
			break
		}
	}
	l.countAhead()
	return &l.Story, nil
}

func (in *instance) find(id string) (job market.JobID, err error) {
	var found []string
	for _, stream := range in.jobs.Streams {
		wanted := strings.TrimPrefix(id, stream.Name+"!")
		number, _ := strconv.Atoi(wanted)
		for i := range stream.Count {
			if stream.Records == nil && stream.First+i+1 == number || stream.Records != nil && stream.Records[i].ID == wanted {
				job, found = market.JobID(stream.First+i+1), append(found, stream.Name+"!"+wanted)
			}
		}
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("%w %q; give a job_id from jobs.csv", ErrUnknownJob, id)
	case 1:
		return job, nil
	}
	return 0, fmt.Errorf("%w %q; write one of %s", ErrUnknownJob, id, strings.Join(found[:min(len(found), 8)], ", "))
}

type listener struct {
	Story
	job market.JobID
	// about holds the conversations that are about the job alone.
	about map[protocols.ConversationID]bool
	// adverts holds each resource's latest, in case the job wins it.
	adverts    map[seat]Said
	lastSearch protocols.Want
}

type seat struct {
	seller   *protocols.Agent
	resource int
}

func (l *listener) hear(sent market.Time, m protocols.Message) error {
	h := m.Head()
	said := func() Said { return Said{sent.Seconds(), h.Sender.Name, h.Receiver.Name, m.Performative(), m.Gist()} }
	if advert, ok := m.(*protocols.Advert); ok && l.Award == nil {
		l.adverts[seat{h.Sender, advert.Resource}] = said()
	}
	if _, isConfirm := m.(*protocols.Confirm); isConfirm || !l.about[h.Conversation] && !namesJob(m, l.job) {
		return nil
	}
	l.about[h.Conversation] = slices.Contains([]protocols.Protocol{protocols.FIPARequest, protocols.FIPAQuery, protocols.FIPAContractNet}, h.Protocol)
	switch m := m.(type) {
	case *protocols.Search:
		l.lastSearch = m.Want
	case *protocols.Found:
		if l.lastSearch == protocols.Room && len(m.Listings) == 0 {
			l.NoRoom++
		}
	case *protocols.CallForProposals:
		if m.Ticket.Seat == 0 {
			l.Quotes = nil
		}
	case *protocols.Propose:
		l.Quotes = append(l.Quotes, Quote{h.Sender.Name, new(m.Offer.Ask)})
	case *protocols.Refuse:
		l.Quotes = append(l.Quotes, Quote{Seller: h.Sender.Name})
	case *protocols.Reserved:
		if r := m.Lot.Reservation; r.Held && r.For.Job == l.job {
			l.Reservations = append(l.Reservations, Reserved{sent, r.Start, h.Sender.Name})
		}
	case interface{ Terms() *protocols.Award }:
		if advert, ok := l.adverts[seat{h.Receiver, m.Terms().Resource}]; ok && h.Protocol == protocols.SealedAuction && l.Award == nil {
			at, _ := slices.BinarySearchFunc(l.Messages, advert.At, func(s Said, at float64) int { return cmp.Compare(s.At, at) })
			l.Messages = slices.Insert(l.Messages, at, advert)
		}
		l.Award = new(*m.Terms())
	}
	l.Messages = append(l.Messages, said())
	return nil
}

func (l *listener) countAhead() {
	r, j := l.Result, l.Job.Job
	own := &r.records[j.ID-1]
	l.Handling = own.handling
	until := own.handling.Answered
	if own.ran() {
		until = own.start
	} else if own.outcome == market.Expired {
		until = j.StartBy()
	}
	for i := range r.records {
		rec, other := &r.records[i], &r.jobs[i]
		if !rec.ran() || rec.start < j.Submitted || rec.start >= until || !r.instance.machines[rec.machine].Suits(&j.Job) {
			continue
		}
		if l.Ahead++; other.Submitted > j.Submitted {
			l.Later++
		}
		if other.Bid > j.Bid {
			l.Higher++
		}
	}
}
