package portal

// In these calls a ref names a whole job, as "12", or one task of it, as "12.3".

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
)

// resubmitFor is how long Submit tries to learn what became of a submission that got no answer.
const resubmitFor = time.Minute

// Submit returns the job's id once the hub has stored it. Unless inputs is nil, it writes the files that
// each task starts with, as a tar archive; it may be called more than once.
func (c *Client) Submit(ctx context.Context, job Submission, inputs func(io.Writer) error) (id string, err error) {
	if job.Key == "" {
		job.Key = rand.Text()
	}
	var stored Job
	send := func() error { return c.submit(ctx, job, inputs, &stored) }
	if err = send(); errors.Is(err, ErrInterrupted) {
		patience, cancel := context.WithTimeout(ctx, resubmitFor)
		defer cancel()
		if err = c.Persist(patience, send); err != nil && !errors.As(err, new(*Error)) {
			err = fmt.Errorf("the job may or may not have been stored: %w", err)
		}
	}
	return stored.ID, err
}

func (c *Client) submit(ctx context.Context, job Submission, inputs func(io.Writer) error, stored *Job) error {
	if inputs == nil {
		return c.Call(ctx, http.MethodPost, "/jobs", job, stored)
	}
	boundary := multipart.NewWriter(nil).Boundary()
	header := http.Header{"Content-Type": {"multipart/form-data; boundary=" + boundary}}
	answer, err := wire.Upload(ctx, c, http.MethodPost, "/jobs", header, func(w io.Writer) error {
		form := multipart.NewWriter(w)
		if err := form.SetBoundary(boundary); err != nil {
			return err
		}
		return writeForm(form, job, inputs)
	})
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, stored)
}

func writeForm(form *multipart.Writer, job Submission, inputs func(io.Writer) error) error {
	text, err := json.Marshal(job)
	if err != nil {
		return err
	}
	if err := form.WriteField("job", string(text)); err != nil {
		return err
	}
	archive, err := form.CreateFormFile("inputs", "inputs.tar")
	if err != nil {
		return err
	}
	_, checksum, err := wire.Copy(archive, inputs)
	if err != nil {
		return err
	}
	return errors.Join(form.WriteField("sha256", checksum), form.Close())
}

func about(ref, what string) string { return "/jobs/" + url.PathEscape(ref) + what }

// Jobs lists the user's jobs that have not ended or did so within a day. With all, it lists the
// older ones too and, for the hub's owner, every user's. Unless last is zero, it lists only the newest so many.
func (c *Client) Jobs(ctx context.Context, all bool, last int) ([]Job, error) {
	return get[[]Job](ctx, c, fmt.Sprintf("/jobs?all=%t&last=%d", all, last))
}

// Tasks lists the tasks of all such jobs.
func (c *Client) Tasks(ctx context.Context, all bool) ([]Task, error) {
	return get[[]Task](ctx, c, fmt.Sprintf("/tasks?all=%t", all))
}

// Job sums up the tasks that ref names.
func (c *Client) Job(ctx context.Context, ref string) (Job, error) {
	return get[Job](ctx, c, about(ref, ""))
}

// TasksOf lists the tasks that ref names.
func (c *Client) TasksOf(ctx context.Context, ref string) ([]Task, error) {
	return get[[]Task](ctx, c, about(ref, "/tasks"))
}

// Wait returns when they have all ended. It outlasts an outage of the hub.
func (c *Client) Wait(ctx context.Context, ref string) (job Job, err error) {
	for err == nil && (job.State == "" || !job.State.Final()) {
		err = c.Persist(ctx, func() error { return c.Call(ctx, http.MethodGet, about(ref, "?wait=true"), nil, &job) })
	}
	return job, err
}

// Receipt explains a task: for a whole array, its [Job.Example].
func (c *Client) Receipt(ctx context.Context, ref string) (Receipt, error) {
	return get[Receipt](ctx, c, about(ref, "/receipt"))
}

// Cancel returns once the hub has stored that the tasks are to be stopped. They end soon after.
func (c *Client) Cancel(ctx context.Context, ref string) error {
	return c.Call(ctx, http.MethodPost, about(ref, "/cancel"), nil, nil)
}

// Remove deletes a job that has ended, with its output and files. What it was charged stands.
func (c *Client) Remove(ctx context.Context, id string) error {
	return c.Call(ctx, http.MethodDelete, about(id, ""), nil, nil)
}

// Logs reads the tasks' output, one task after another. With follow it goes on until they have all
// ended, and outlasts an outage of the hub.
func (c *Client) Logs(ctx context.Context, ref string, follow bool, read func(LogEntry) error) error {
	var at LogPosition
	resume := func() error {
		query := fmt.Sprintf("/logs?follow=%t&task=%d&attempt=%d&stdout=%d&stderr=%d", follow, at.Task, at.Attempt, at.Stdout, at.Stderr)
		response, err := wire.Get(ctx, c, about(ref, query))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		for entries := json.NewDecoder(response.Body); ; {
			var entry LogEntry
			if err := entries.Decode(&entry); err != nil {
				return broken(ctx, err)
			}
			if entry.End && entry.Reason != "" {
				return &Error{Status: http.StatusInternalServerError, Message: entry.Reason}
			} else if entry.End {
				return nil
			}
			if err := read(entry); err != nil {
				return err
			}
			at = entry.LogPosition
		}
	}
	if follow {
		return c.Persist(ctx, resume)
	}
	return resume()
}

// Files writes the files of one task to w, as a tar archive. If it fails, what it wrote must not be used.
func (c *Client) Files(ctx context.Context, ref string, w io.Writer) error {
	return wire.Download(ctx, c, about(ref, "/files"), w)
}
