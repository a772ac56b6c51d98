package papers

import (
	"fmt"
	"math"
)

func aguilarSumoza(l *lab) ([]Claim, []string) {
	const fifo, condor, fork = 1, 2, 3
	small := l.compare("reacciun2", []string{"hybrid", "fifo"})
	large := l.compare("reacciun2", []string{"hybrid", "fifo", "condor", "fork"}, "workloads.0.jobs=uniform(500, 1000)", "runs=10")
	alike := func(claim string, f figures, metric string, rival int, share, ours, theirs float64) Claim {
		a, b := f.mean(metric, 0), f.mean(metric, rival)
		return Claim{fmt.Sprintf("%s (to within %.0f%%)", claim, 100*share), against(ours, theirs), against(a, b), verdict(within(a, b, share))}
	}
	overloaded := []string{"coordinators.processing=200ms", "workloads.0.runtime=1s", "runs=10"}
	one := l.compare("reacciun2", []string{"hybrid"}, overloaded...).mean("wt", 0)
	four := l.compare("reacciun2", []string{"hybrid"}, append(overloaded, "coordinators.count=4")...).mean("wt", 0)
	market, first := small.mean("best_offer_share", 0), small.mean("best_offer_share", fifo)
	return []Claim{
			alike("100 tasks a site: Wt is like FIFO's", small, "wt", fifo, 0.05, 467.1, 472.5),
			alike("100 tasks a site: Et is like FIFO's", small, "et", fifo, 0.05, 603.9, 617.2),
			{"The market always picks the best offer, and FIFO less than half the time", "100% against 30%", percent(market) + " against " + percent(first), verdict(market >= 0.99 && first < 0.5)},
			{
				"500 to 1,000 tasks a site: Wt is at most two thirds of FIFO's", against(3048.3, 8068.2), against(large.mean("wt", 0), large.mean("wt", fifo)),
				verdict(large.mean("wt", 0) <= large.mean("wt", fifo)*2/3),
			},
			alike("500 to 1,000 tasks a site: Et is like FIFO's", large, "et", fifo, 0.05, 4473.5, 4416.7),
			alike("Wt is near Condor's", large, "wt", condor, 0.25, 2939.6, 2833.5),
			alike("Et is near Condor's", large, "et", condor, 0.25, 4169.1, 4242.2),
			alike("Wt is near fork's", large, "wt", fork, 0.25, 2939.6, 2466.9),
			alike("Et is near fork's", large, "et", fork, 0.25, 4169.1, 4201.9),
			{"Four coordinators at least halve the Wt of one that is overloaded", "no figures", against(four, one), verdict(four <= one/2)},
			{"The times themselves", "hundreds to thousands of seconds", "depend on our assumptions", Untestable},
		}, []string{
			"Scenario reacciun2: 30 runs of 100 tasks a site, and 10 of 500 to 1,000. Published figures for the latter are the means of the rows of Tables 3 and 4.",
			"The paper gives no bandwidths, latencies, message sizes or processing costs, and they alone set Wt. Our FIFO runs on the same coordinator as the market, so it has no reason to fall behind as tasks grow. Our tasks really run, so Et includes the wait for a free core. Under fork, half the tasks go straight into their own site's queue, which shortens its Wt and Et but not their wait.",
			"The overloaded coordinator takes 200 ms a message, with tasks of 1 s.",
		}
}

func magate(l *lab) ([]Claim, []string) {
	rjc := func(policy string, sets ...string) float64 {
		return l.compare("magate", []string{policy}, append(sets, "runs=2")...).mean("rjc", 0)
	}
	near := func(claim string, published, ours float64) Claim {
		return Claim{claim, percent(published), percent(ours), verdict(math.Abs(ours-published) <= 0.05)}
	}
	local, neighbours := rjc("local"), rjc("magate", "search.discovery=neighbours")
	var search []float64
	for _, wait := range []string{"100ms", "250ms", "500ms", "1s"} {
		search = append(search, rjc("magate", "search.wait="+wait))
	}
	improves := func(claim, set string) Claim {
		ours := rjc("magate", "search.wait=250ms", set)
		return Claim{claim, "no figure in the text", percent(ours) + " against " + percent(search[1]), verdict(ours > search[1])}
	}
	const third = 1.0 / 3
	return []Claim{
			near("Without sharing, a third of jobs complete", third, local),
			near("Neighbour lists add 15 points", third+0.15, neighbours),
			near("A search of 100 ms adds nothing", third, search[0]),
			near("A search of 250 ms adds 39 points", third+0.3914, search[1]),
			near("A search of 500 ms adds 57 points", third+0.5703, search[2]),
			near("A search of 1 s completes all jobs", 1, search[3]),
			{
				"Longer searches complete more jobs", "rises throughout", percent(search[0]) + " to " + percent(search[3]),
				verdict(search[0] < search[1] && search[1] < search[2] && search[2] <= search[3]),
			},
			improves("At 250 ms, 10 guests in place of 5 complete more", "sites.0.guests=10"),
			improves("At 250 ms, 3 attempts in place of 1 complete more", "search.attempts=3"),
		}, []string{
			"Scenario magate, 2 runs of each variant. The paper's gains are read as percentage points over a third, and a figure holds if ours is within 5 points.",
			"Six random neighbours include one of the right system 91% of the time, so neighbour lists should complete about 94% of jobs; the paper's 48% needs a cause that it does not give. Where the search times fall on the curve depends on the delay of a hop, which it does not give either. We assume 100 ms, so 250 ms reaches just the neighbours.",
		}
}

func ungurean(l *lab) ([]Claim, []string) {
	shorter := func(claim, name string) Claim {
		f := l.compare(name, []string{"migrate", "round-robin"})
		d := f.estimate("makespan", 1).Difference
		return Claim{claim, "shorter, in a chart", fmt.Sprintf("%.0f against %.0f minutes", f.mean("makespan", 0)/60, f.mean("makespan", 1)/60), verdict(d.Clear && d.Mean > 0)}
	}
	return []Claim{
			shorter("Migration ends 100 jobs sooner than round robin on 3 nodes", "ungurean"),
			shorter("Migration ends them sooner on 6 nodes", "ungurean-6"),
			{"The times themselves", "only in a chart", "depend on our assumptions", Untestable},
		}, []string{
			"Scenarios ungurean and ungurean-6, 30 runs each. A claim holds if the paired 95% interval excludes zero. The paper does not give its jobs' sizes.",
		}
}

func alkayalEssa(l *lab) ([]Claim, []string) {
	policies := []string{"least-loaded"}
	with, without := l.compare("desktop-grid", policies).mean("mean_wait", 0), l.compare("desktop-grid", policies, "balancing.threshold=1e9").mean("mean_wait", 0)
	return []Claim{
			{"Passing jobs on above 85% load at least halves their wait", "no figures", against(with, without), verdict(with <= without/2)},
			{"The prototype makes the most of its machines", "no figures", "it is not available to run", Untestable},
		}, []string{
			"Scenario desktop-grid, 10 runs. The paper describes an architecture and reports no experiment, so the workload, with one of two managers overloaded, is ours.",
		}
}
