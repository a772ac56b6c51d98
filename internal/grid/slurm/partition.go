package slurm

// What the partition is made of, and who is using it.

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

type partition struct {
	nodes   []node
	maxTime time.Duration
	// state is "up" while it starts jobs.
	state string
}

type node struct {
	name       string
	size, free market.Capacity
	usable     bool
}

// usableState leaves out the nodes that are down, drained, reserved or, marked with *, silent.
var usableState = regexp.MustCompile(`^(idle|mixed|allocated|completing|planned)[~#%!+-]?$`)

// UnknownPartitionError reports a partition that has no nodes that this user can see.
type UnknownPartitionError string

func (e UnknownPartitionError) Error() string {
	return fmt.Sprintf("Slurm has no partition %q with nodes; `sinfo -s` lists those that it has", string(e))
}

func (c *Client) readPartition(ctx context.Context) (p partition, err error) {
	columns := []string{"NodeList", "StateLong", "CPUsState", "Memory", "AllocMem", "Gres", "GresUsed", "Time", "Available"}
	rows, err := c.list(ctx, "sinfo", columns, "--Node", "--partition="+c.Partition)
	for _, row := range rows {
		cpus := strings.Split(row[2], "/") // allocated, idle, other, all
		if len(cpus) != 4 {
			return p, fmt.Errorf("sinfo printed %q in place of a node's CPUs", row[2])
		}
		size := market.Capacity{Cores: number(cpus[3]), Memory: max(int64(number(row[3]))*megabyte-spareMemory, 0), GPUs: gpus(row[5])}
		free := market.Capacity{Cores: number(cpus[1]), Memory: size.Memory - int64(number(row[4]))*megabyte, GPUs: size.GPUs - gpus(row[6])}
		p.nodes = append(p.nodes, node{row[0], size, free, usableState.MatchString(row[1])})
		p.maxTime, p.state = duration(row[7]), row[8]
	}
	if err == nil && len(p.nodes) == 0 {
		err = UnknownPartitionError(c.Partition)
	}
	return p, err
}

// gpuCount matches the GPUs in a list such as gpu:a100:4(S:0-1),gpu:2,nic:1.
var gpuCount = regexp.MustCompile(`(?:^|,)gpu:(?:(?:\(null\)|[^:,(]+):)?(\d+)`)

func gpus(resources string) (sum int) {
	for _, match := range gpuCount.FindAllStringSubmatch(resources, -1) {
		sum += number(match[1])
	}
	return sum
}

func (p *partition) sizes() (sizes []market.Capacity) {
	for _, n := range p.nodes {
		if n.usable && !slices.Contains(sizes, n.size) {
			sizes = append(sizes, n.size)
		}
	}
	return sizes
}

// load is a job of any user's that runs in the partition, or is in line to.
type load struct {
	id      string
	running bool
	cores   int
	// left is the rest of its time limit.
	left time.Duration
}

// readLoads returns them by the time that they have left.
func (c *Client) readLoads(ctx context.Context) (loads []load, err error) {
	rows, err := c.list(ctx, "squeue", []string{"JobID", "State", "NumCPUs", "TimeLeft", "Reason"}, "--states=PENDING,RUNNING", "--partition="+c.Partition)
	for _, row := range rows {
		if running := row[1] == "RUNNING"; running || slices.Contains([]string{"Resources", "Priority", "None"}, row[4]) {
			loads = append(loads, load{row[0], running, number(row[2]), duration(row[3])})
		}
	}
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(a.left, b.left) })
	return loads, err
}
