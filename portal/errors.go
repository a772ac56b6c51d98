package portal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
)

// The ways in which a call fails without a refusal. Test for them with [errors.Is].
var (
	// ErrUnreachable means that the call did not reach the hub.
	ErrUnreachable = errors.New("cannot reach the hub")
	// ErrInterrupted means that the connection broke, so the hub may or may not have acted.
	ErrInterrupted = errors.New("the connection to the hub broke")
	// ErrWrongHub means that what answers at the hub's address does not have the hub's key.
	ErrWrongHub = errors.New("what answers there is not the hub that issued this login")
	// ErrChecksum means that files are not as they were when they were stored.
	ErrChecksum = wire.ErrChecksum
)

// The kinds of refusal. Under [errors.Is], each matches any [Error] with its status.
var (
	// ErrInvalid means bad input.
	ErrInvalid = refusal(http.StatusBadRequest)
	// ErrUnauthorized means that the login or invitation is unknown, used up or revoked.
	ErrUnauthorized = refusal(http.StatusUnauthorized)
	// ErrForbidden means that the login is of the wrong role.
	ErrForbidden = refusal(http.StatusForbidden)
	// ErrNotFound means that there is no such thing, or that it is another user's.
	ErrNotFound = refusal(http.StatusNotFound)
	// ErrConflict means that the job has not ended, a name is taken, or there are too many tasks.
	ErrConflict = refusal(http.StatusConflict)
	// ErrTooLarge means that a submission is past the limits on jobs.
	ErrTooLarge = refusal(http.StatusRequestEntityTooLarge)
	// ErrTooFast means too many calls. [Client.Persist] waits it out.
	ErrTooFast = refusal(http.StatusTooManyRequests)
	// ErrUnavailable means that the hub cannot serve the call just now. [Client.Persist] waits it out.
	ErrUnavailable = refusal(http.StatusServiceUnavailable)
	// ErrDiskFull means that the hub had no room, and stored nothing.
	ErrDiskFull = refusal(http.StatusInsufficientStorage)
)

func refusal(status int) error { return &Error{Status: status, Message: http.StatusText(status)} }

// Error is the hub's refusal of a call.
type Error struct {
	// Status is the HTTP status, and Message the cause.
	Status  int    `json:"-"`
	Message string `json:"error"`
}

// Error returns the Message.
func (e *Error) Error() string { return e.Message }

// Is reports whether the target is a refusal with the same Status, such as [ErrNotFound].
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Status == e.Status
}

// broken names the failure of a call that got no whole answer.
func broken(ctx context.Context, err error) error {
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, ErrUnreachable) || errors.Is(err, ErrInterrupted):
		return err
	}
	return fmt.Errorf("%w: %w", ErrInterrupted, err)
}

// answerBody tells a broken connection from a failure of whatever reads it.
type answerBody struct {
	ctx context.Context
	io.ReadCloser
}

func (b answerBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = broken(b.ctx, err)
	}
	return n, err
}
