package market

import (
	"iter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// obstacle is what keeps a job off an idle lot. They are in the order in which they are tested.
type obstacle uint8

const (
	noLot obstacle = iota
	wrongType
	fewCores
	fewGPUs
	littleMemory
	unwelcomeUser
	unsharedPath
	avoided
	clusterLimit
	lowBid
	noObstacle
)

func (l *Lot) obstacleTo(job *Job, bid Rate) obstacle {
	switch r := l.Resource; {
	case !r.OfType(job.Type):
		return wrongType
	case r.Cores < job.Cores:
		return fewCores
	case r.GPUs < job.GPUs:
		return fewGPUs
	case r.Capacity().Memory < job.Memory:
		return littleMemory
	case !r.welcomes(job.Access):
		return unwelcomeUser
	case r.unshared(job.Access) != "":
		return unsharedPath
	case !r.grants(job.Access):
		return avoided
	case !r.Cluster.takes(job):
		return clusterLimit
	case l.LeastAskFor(job) > bid:
		return lowBid
	}
	return noObstacle
}

// WhyUnserved says why none of the lots, even when idle, would take the job at the given bid: what
// stops it on the lot where it gets furthest. It returns "" if one would take it.
func WhyUnserved(job *Job, bid Rate, lots iter.Seq[*Lot]) string {
	var furthest obstacle
	var nearest *Resource
	for l := range lots {
		if o := l.obstacleTo(job, bid); o >= furthest {
			furthest, nearest = o, l.Resource
		}
	}
	switch furthest {
	case noLot:
		return "no resource is on offer"
	case wrongType:
		return "no resource is of type " + job.Type
	case fewCores:
		return "no suitable resource has " + english.Plural(job.Cores, "core", "")
	case fewGPUs:
		return "no suitable resource has " + english.Plural(job.GPUs, "GPU", "")
	case littleMemory:
		return "no suitable resource has " + humanize.Bytes(uint64(job.Memory)) + " of memory"
	case unwelcomeUser:
		return "no suitable resource runs this user's jobs"
	case unsharedPath:
		return "no suitable resource shares " + nearest.unshared(job.Access)
	case avoided:
		return "every suitable resource has let it down"
	case clusterLimit:
		return nearest.Cluster.whyNot(job)
	case lowBid:
		return "the job is worth less than any suitable resource asks"
	case noObstacle:
	}
	return ""
}
