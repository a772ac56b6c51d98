package live_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
)

func logTo(text *strings.Builder) live.Option {
	return live.WithLogger(zerolog.New(zerolog.SyncWriter(text)))
}

func TestTheLogKeepsAnErrorThatARetryHides(t *testing.T) {
	var text strings.Builder
	f := newGrid(t, logTo(&text))
	f.worker("w", market.Resource{Cores: 1}, func(_ context.Context, task live.Task) (any, error) {
		if task.Attempt == 1 {
			return nil, errors.New("flaky")
		}
		return nil, nil
	})
	f.wantEnd(f.submit(market.Job{Cores: 1, Retries: 1}), live.Done, nil)
	want := `{"level":"debug","job":1,"attempt":1,"worker":"w","message":"an attempt started"}
{"level":"warn","job":1,"attempt":1,"worker":"w","error":"flaky","message":"an attempt failed"}
{"level":"debug","job":1,"attempt":2,"worker":"w","message":"an attempt started"}
`
	if err := f.Close(); err != nil || text.String() != want {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestACancelledAttemptIsNotLoggedAsFailed(t *testing.T) {
	var text strings.Builder
	inBubble(t, func(_ *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 1}, sleep)
		j := f.submit(market.Job{Cores: 1, Payload: time.Hour})
		time.Sleep(time.Minute)
		j.Cancel()
		f.wantEnd(j, live.Cancelled, live.ErrCancelled)
	}, logTo(&text))
	if log := text.String(); !strings.Contains(log, "started") || strings.Contains(log, "failed") {
		t.Errorf("got %s", log)
	}
}

func TestTheGridsFailureIsLoggedOnce(t *testing.T) {
	var text strings.Builder
	_, _ = runOneJob(t.Context(), logTo(&text), live.WithBidding(market.Quoting(notANumber)))
	if log := text.String(); strings.Count(log, `"level":"error"`) != 1 || !strings.Contains(log, "notANumber") {
		t.Errorf("got %s", log)
	}
}
