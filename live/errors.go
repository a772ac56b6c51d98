package live

import (
	"errors"

	"github.com/gridmarket-go/gridmarket/market"
)

// The errors of this package. Those that it returns wrap them with detail.
var (
	// ErrInvalid reports an argument that makes no sense, such as a job with no cores.
	ErrInvalid = errors.New("invalid argument")
	// ErrClosed reports that the grid was closed before the call, or before the job ended.
	ErrClosed = errors.New("the grid is closed")
	// ErrBacklogFull reports that Submit's context ended while it waited for room.
	ErrBacklogFull = errors.New("the backlog is full")
	// ErrCancelled is the end of a job that was cancelled.
	ErrCancelled = errors.New("the job was cancelled")
	// ErrExpired is the end of a job that did not start within its Patience.
	ErrExpired = errors.New("the job did not start within its patience")
	// ErrPanic reports a panic in a worker's function, a strategy or a part of the policy.
	ErrPanic = market.ErrPanic
	// ErrWorkerExists reports a worker's name that is in use.
	ErrWorkerExists = errors.New("a worker of that name exists")
	// ErrUnknownWorker reports one that is not.
	ErrUnknownWorker = errors.New("no worker has that name")
)
