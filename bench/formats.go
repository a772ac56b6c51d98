package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"
)

// format writes a file of so many records.
type format struct {
	name, extension string
	records         int
	write           func(w io.Writer, records int)
}

var formats = []format{
	{"SWF, 100,000 jobs", "swf", 100_000, writeSWF},
	{"gzipped SWF, 100,000 jobs", "swf.gz", 100_000, func(w io.Writer, records int) {
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		writeSWF(packed, records)
		packed.Close()
	}},
	{"sacct, 100,000 jobs", "txt", 100_000, func(w io.Writer, records int) {
		fmt.Fprintln(w, "JobID|User|Partition|Submit|Elapsed|Timelimit|ReqCPUS|ReqMem|State")
		eachJob(records, func(id, submit, runtime, cores int) {
			fmt.Fprintf(w, "%d|u%d|main|%s|00:%02d:%02d|01:00:00|%d|4G|COMPLETED\n",
				id, id%97, time.Unix(1.7e9+int64(submit), 0).UTC().Format("2006-01-02T15:04:05"), runtime/60, runtime%60, cores)
		})
	}},
	{"CSV, 100,000 jobs", "csv", 100_000, func(w io.Writer, records int) {
		fmt.Fprintln(w, "id,submit,runtime,cores,estimate,user")
		eachJob(records, func(id, submit, runtime, cores int) {
			fmt.Fprintf(w, "j%d,%d,%d,%d,1h,u%d\n", id, submit, runtime, cores, id%97)
		})
	}},
	{"Batsim, 100,000 jobs", "json", 100_000, func(w io.Writer, records int) {
		fmt.Fprint(w, `{"nb_res": 512, "profiles": {"p": {"type": "delay", "delay": 600}}, "jobs": [`)
		separator := ""
		eachJob(records, func(id, submit, _, cores int) {
			fmt.Fprintf(w, `%s{"id": %d, "subtime": %d, "res": %d, "walltime": 3600, "profile": "p"}`, separator, id, submit, cores)
			separator = ",\n"
		})
		fmt.Fprint(w, "]}")
	}},
	{"GraphML, 4,000 nodes", "graphml", 4000, func(w io.Writer, records int) {
		fmt.Fprintln(w, `<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="undirected">`)
		for i := range records {
			fmt.Fprintf(w, `<node id="n%d"/><edge source="n%[1]d" target="n%d"/><edge source="n%[1]d" target="n%[3]d"/>`+"\n", i, (i+1)%records, i/2)
		}
		fmt.Fprintln(w, "</graph></graphml>")
	}},
	{"YAML, 2,000 sites", "yaml", 2000, func(w io.Writer, records int) {
		fmt.Fprintln(w, "workloads: [{jobs: 1, gap: 1s, runtime: 1m}]\nsites:")
		for i := range records {
			fmt.Fprintf(w, "  - name: s%d\n    resources: [{cores: %d, cost: 0.1}]\n", i, 1+i%64)
		}
	}},
}

func eachJob(jobs int, write func(id, submit, runtime, cores int)) {
	random, submit := rand.New(rand.NewPCG(1, 2)), 0
	for id := range jobs {
		submit += random.IntN(60)
		write(id+1, submit, 1+random.IntN(3599), 1<<random.IntN(5))
	}
}

func writeSWF(w io.Writer, records int) {
	fmt.Fprintln(w, "; MaxProcs: 512")
	eachJob(records, func(id, submit, runtime, cores int) {
		fmt.Fprintf(w, "%d %d -1 %d %d -1 -1 -1 3600 -1 1 %d 1 1 1 1 -1 -1\n", id, submit, runtime, cores, id%97)
	})
}

func (b *bench) formats() (all []feature) {
	for _, f := range formats {
		all = append(all, feature{"`inspect` " + f.name, func(scale int) ([]string, error) {
			path := b.inScratch("input-%d.%s", scale, f.extension)
			file, err := os.Create(path)
			if err != nil {
				return nil, err
			}
			out := bufio.NewWriter(file)
			f.write(out, f.records*scale)
			return []string{b.marketSim, "inspect", path}, errors.Join(out.Flush(), file.Close())
		}})
	}
	return all
}
