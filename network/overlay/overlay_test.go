package overlay

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/fnv"
	"slices"
	"testing"
	"time"
)

var (
	seeds = flag.Uint64("seeds", 3, "how many seeds each overlay test tries")

	everyProtocol = []string{"static", "gnutella", "newscast", "blatant"}
	selfHealing   = everyProtocol[1:]
)

func eachRig(t *testing.T, names []string, size int, test func(*testing.T, *rig)) {
	for _, name := range names {
		for seed := range *seeds {
			t.Run(fmt.Sprintf("%s/%d", name, seed), func(t *testing.T) { test(t, newRig(name, size, seed).start()) })
		}
	}
}

// wantWhole checks that the live nodes are connected, and list a few live others, once each.
func wantWhole(t *testing.T, r *rig) {
	t.Helper()
	if shape := r.shape(); shape.Components != 1 {
		t.Errorf("not connected: %+v", shape)
	}
	peers, neighbours := r.overlay()
	for i, list := range neighbours {
		if _, fixed := r.byPeer[peers[i]].member.(*static); fixed {
			continue
		}
		if len(list) > testDegree+spareLinks || len(others(peers[i], list)) != len(list) {
			t.Errorf("%s has a bad list of %d neighbours", peers[i].Name, len(list))
		}
		for _, peer := range list {
			if r.byPeer[peer].member == nil {
				t.Errorf("%s still lists %s, which is down", peers[i].Name, peer.Name)
			}
		}
	}
}

// storm takes nodes down and brings them back, over a network that mistreats notes.
func storm(r *rig, minutes int) {
	r.loss, r.repeat, r.latency = 0.2, 0.1, 20*time.Second
	for range 3 * minutes {
		switch h := r.anyHost(); {
		case h.member == nil:
			h.join()
		case r.random.IntN(2) == 0:
			h.crash()
		default:
			h.leave()
		}
		r.run(20 * time.Second)
	}
	r.loss, r.repeat, r.latency = 0, 0, time.Second
}

func TestJoiningConnectsAtOnceAndUpkeepIsCheap(t *testing.T) {
	const size = 100
	eachRig(t, everyProtocol, size, func(t *testing.T, r *rig) {
		wantWhole(t, r)
		if r.notes > 15*size {
			t.Errorf("joining took %d notes", r.notes)
		}
		r.run(time.Hour)
		wantWhole(t, r)
		if shape := r.shape(); shape.MeanDegree < testDegree-1 || shape.MeanDegree > testDegree+1 || shape.Diameter > 8 {
			t.Errorf("shape is %+v", shape)
		}
		if r.notes > 400*size {
			t.Errorf("an hour took %d notes", r.notes)
		}
	})
}

func TestTinyOverlays(t *testing.T) {
	for size := 1; size <= 3; size++ {
		eachRig(t, everyProtocol, size, func(t *testing.T, r *rig) {
			r.run(time.Hour)
			wantWhole(t, r)
		})
	}
}

func TestHealsAfterChurnAndLoss(t *testing.T) {
	eachRig(t, everyProtocol, 60, func(t *testing.T, r *rig) {
		storm(r, 40)
		for _, h := range r.hosts {
			if h.member == nil {
				h.join()
			}
		}
		r.run(20 * time.Minute)
		wantWhole(t, r)
	})
}

func TestHealsAfterHalfCrash(t *testing.T) {
	eachRig(t, selfHealing, 100, func(t *testing.T, r *rig) {
		r.run(20 * time.Minute)
		for _, h := range r.hosts[50:] {
			h.crash()
		}
		r.run(time.Hour)
		wantWhole(t, r)
		least := testDegree - 1.0
		if _, prunes := r.hosts[0].member.(*blatant); prunes {
			least = testDegree / 2 // It keeps only the links that its diameter needs.
		}
		if shape := r.shape(); shape.MeanDegree < least {
			t.Errorf("lost links were not replaced: %+v", shape)
		}
	})
}

func TestHealsAfterPartition(t *testing.T) {
	eachRig(t, selfHealing, 60, func(t *testing.T, r *rig) {
		for _, h := range r.hosts[30:] {
			h.side = 1
		}
		r.run(time.Hour)
		if shape := r.shape(); shape.Components < 2 {
			t.Fatalf("links outlived the partition: %+v", shape)
		}
		for _, h := range r.hosts {
			h.side = 0
		}
		r.run(10 * time.Minute)
		wantWhole(t, r)
	})
}

func TestLoneSurvivorFindsItsContactAgain(t *testing.T) {
	eachRig(t, selfHealing, 20, func(t *testing.T, r *rig) {
		for _, h := range r.hosts[1:] {
			h.crash()
		}
		r.run(20 * time.Minute)
		wantWhole(t, r)
		r.hosts[1].contacts = nil
		r.hosts[1].join()
		r.run(2 * r.protocol.Period)
		wantWhole(t, r)
	})
}

func TestSameSeedSameNotes(t *testing.T) {
	transcript := func(name string, seed uint64) uint64 {
		r, hash := newRig(name, 20, seed), fnv.New64()
		r.watch = func(from, to Peer, note Note) {
			if err := json.NewEncoder(hash).Encode([]any{r.now, from, to, note, note.Gist()}); err != nil {
				t.Fatal(err)
			}
		}
		storm(r.start(), 20)
		return hash.Sum64()
	}
	for _, name := range everyProtocol {
		if first := transcript(name, 1); first != transcript(name, 1) || first == transcript(name, 2) {
			t.Errorf("%s: the notes do not follow from the seed", name)
		}
	}
}

func TestStaticGivesAReturnedNodeItsLinksBack(t *testing.T) {
	eachRig(t, []string{"static"}, 30, func(t *testing.T, r *rig) {
		_, before := r.overlay()
		r.hosts[0].crash()
		r.run(time.Hour)
		r.hosts[0].join()
		r.run(2 * linkPeriod)
		_, after := r.overlay()
		for i := range before {
			if len(after[i]) != len(before[i]) || len(others(nil, slices.Concat(before[i], after[i]))) != len(before[i]) {
				t.Errorf("the neighbours of node %d changed", i)
			}
		}
	})
}

// ringRig starts an overlay in which each node knows only the next.
func ringRig(name string, size int, seed uint64) *rig {
	r := newRig(name, size, seed)
	for _, h := range r.hosts {
		h.contacts = h.contacts[:1]
	}
	return r.start()
}

func TestPingsStopAtTheirTTLAndPongsRetraceThem(t *testing.T) {
	r := ringRig("gnutella", 10, 1)
	r.latency, r.events = 0, nil
	var got []string
	r.watch = func(from, to Peer, note Note) {
		hop := fmt.Sprintf("%s>%s", from.Name[5:], to.Name[5:])
		if answer, ok := note.(*pong); ok {
			hop += " pong of " + answer.Host.Name[5:]
		}
		got = append(got, hop)
	}
	for range 2 { // The repeat must cause nothing.
		r.hosts[1].member.Hear(r.hosts[0].peer, &ping{ID: 7, TTL: pingTTL})
		r.run(0)
	}
	slices.Sort(got)
	want := []string{
		"1>0 pong of 1", "1>0 pong of 2", "1>0 pong of 3", "1>2",
		"2>1 pong of 2", "2>1 pong of 3", "2>3", "3>2 pong of 3",
	}
	if !slices.Equal(got, want) {
		t.Errorf("notes are %q, want %q", got, want)
	}
}

func TestBlatantBoundsTheDiameterOfARing(t *testing.T) {
	for seed := range *seeds {
		r := ringRig("blatant", 200, seed)
		if shape := r.shape(); shape.Diameter != 100 {
			t.Fatalf("seed %d: not a ring: %+v", seed, shape)
		}
		r.run(3 * time.Hour)
		wantWhole(t, r)
		if shape := r.shape(); shape.Diameter >= farApart {
			t.Errorf("seed %d: %+v", seed, shape)
		}
	}
}

func TestBlatantClosesTheGapThatANodeLeaves(t *testing.T) {
	r := ringRig("blatant", 10, 1)
	r.latency, r.events = 0, nil
	r.hosts[4].leave()
	r.run(0)
	if got, want := r.shape(), (Shape{Nodes: 9, Components: 1, Diameter: 4, MeanDegree: 2, MaxDegree: 2}); got != want {
		t.Errorf("shape is %+v, want the ring %+v", got, want)
	}
}

func TestBlatantCutsOnlyShortCycles(t *testing.T) {
	for _, test := range []struct {
		trail []int
		cut   bool
	}{
		{[]int{0, 1}, true},
		{[]int{0, 4, 5, 6, 1}, true},
		{[]int{0, 4, 5, 6, 7, 1}, false}, // longer than D
		{[]int{0, 8, 1}, false},          // through the node itself
		{[]int{0, 9, 1}, false},          // for node 9 to cut
	} {
		r := newRig("blatant", 10, 1)
		var peers, trail []Peer
		for _, h := range r.hosts {
			peers = append(peers, h.peer)
		}
		for _, i := range test.trail {
			trail = append(trail, peers[i])
		}
		member := newBlatant(r.hosts[8], testDegree)
		member.Join(nil)
		for i, links := range []int{5, 4, 4, 4} {
			member.Hear(peers[i], &link{Neighbours: peers[9-links : 9]})
		}
		member.Hear(peers[1], &discoveryAnt{Trail: trail})
		want := peers[:4]
		if test.cut {
			want = peers[1:4]
		}
		if got := member.Neighbours(); !slices.Equal(got, want) {
			t.Errorf("trail %v leaves the wrong %d neighbours", test.trail, len(got))
		}
	}
}

func TestRepeatedNotesDoNotMultiply(t *testing.T) {
	for name := range Protocols {
		clean, r := newRig(name, 30, 1).start(), newRig(name, 30, 1).start()
		clean.run(3 * time.Hour)
		r.repeat, r.watch = 0.3, func(Peer, Peer, Note) {
			if r.notes > 2*clean.notes {
				t.Fatalf("with three notes in ten repeated, %s has sent twice its usual %d after %v s", name, clean.notes, r.now.Seconds())
			}
		}
		r.run(3 * time.Hour)
	}
}
