package keeper

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
)

const verb = "keep-slurm-job"

// Command returns the command that makes a program which calls [Serve] the post's keeper.
func (p Post) Command(program string) []string { return []string{program, verb, string(p)} }

// Serve must follow [jail.Serve] in main. In a process that was started as a keeper it runs the job and
// exits with its code. In any other it returns at once.
func Serve() {
	if len(os.Args) != 3 || os.Args[1] != verb {
		return
	}
	code, err := Post(os.Args[2]).keep()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// signalSpread is how much later than the job its keeper may get a signal that is sent to both.
const signalSpread = 200 * time.Millisecond

func (p Post) keep() (code int, err error) {
	signalled, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer release()
	var order Order
	if err := p.read(orderFile, &order); err != nil {
		return 0, err
	}
	order.Spec.Env = append(order.Spec.Env, "CUDA_VISIBLE_DEVICES="+os.Getenv("CUDA_VISIBLE_DEVICES"))
	warden, err := jail.Open(order.Jail)
	if err != nil {
		return 0, err
	}
	defer warden.Close()
	if err := p.Claim(); errors.Is(err, fs.ErrExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	report := p.run(signalled, warden, order)
	select {
	case <-signalled.Done():
		report.Interrupted = true
	case <-time.After(signalSpread):
	}
	if _, _, err := p.lease(); errors.Is(err, fs.ErrNotExist) {
		return report.Code, nil // nobody would read the report, or remove it
	}
	return report.Code, p.write(reportFile, report)
}

func (p Post) run(signalled context.Context, warden *jail.Warden, order Order) Report {
	order.Spec.Lease = -1 // it starts with the first look at the lease
	launched, process := time.Now(), warden.Start(order.Spec)
	exited := make(chan jail.Exit, 1)
	go func() { exited <- process.Wait() }()
	for leaseEnd, abandoned, glance := launched, false, time.Tick(order.Glance); ; {
		end, stop, err := p.lease()
		if err == nil && !stop {
			leaseEnd = end
			process.Extend(time.Until(leaseEnd))
		}
		if abandoned = abandoned || time.Since(leaseEnd) > order.Patience; abandoned || stop || signalled.Err() != nil {
			process.Stop()
		}
		select {
		case <-glance:
		case exit := <-exited:
			if abandoned {
				exit.Fault, exit.Problem = true, fmt.Sprintf("its lease was not renewed for %v, so it gave its node back to Slurm", order.Patience)
			}
			return Report{Exit: exit, Ran: time.Since(launched) - exit.Paused}
		}
	}
}
