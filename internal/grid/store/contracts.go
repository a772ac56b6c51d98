package store

import (
	"sync"
	"time"
)

var workerSchema = schema{"CREATE TABLE contracts (key INTEGER PRIMARY KEY, fact TEXT NOT NULL)"}

// Contracts is the journal of a worker's manager.
//
// No message waits for it. The hub has stored a contract before a worker hears of it, and a result
// before it confirms it, so what a crash loses here costs at most a retry. Most short jobs are confirmed
// before their turn to be written comes.
type Contracts struct {
	*database
	restored []any
	trouble  func(error)

	flushing sync.Mutex

	mu sync.Mutex
	// unwritten has nil for a fact to be erased. written has the keys that may be in the file.
	unwritten map[uint64]any
	written   map[uint64]bool

	stopping, done chan struct{}
}

const writeEvery = 100 * time.Millisecond

// OpenContracts reads the facts of earlier lives with decode. It calls trouble as [OpenHub] does.
func OpenContracts(path string, decode func([]byte) (any, error), trouble func(error)) (*Contracts, error) {
	d, err := open(path, workerSchema, false)
	if err != nil {
		return nil, err
	}
	c := &Contracts{database: d, trouble: trouble, unwritten: map[uint64]any{}, written: map[uint64]bool{}, stopping: make(chan struct{}), done: make(chan struct{})}
	type row struct {
		key  int64
		text []byte
	}
	rows, err := collect(d, func(r *row) []any { return []any{&r.key, &r.text} }, "SELECT * FROM contracts ORDER BY key")
	for _, r := range rows {
		fact, bad := decode(r.text)
		if bad != nil {
			err = &DamageError{path, bad.Error()}
		}
		c.restored, c.written[uint64(r.key)] = append(c.restored, fact), true
	}
	if err != nil {
		d.close()
		return nil, err
	}
	go c.run()
	return c, nil
}

// Facts returns those that the store held when it was opened.
func (c *Contracts) Facts() []any { return c.restored }

// Record adds or replaces a fact.
func (c *Contracts) Record(key uint64, fact any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unwritten[key] = fact
}

// Erase removes a fact.
func (c *Contracts) Erase(key uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unwritten[key] = nil; !c.written[key] {
		delete(c.unwritten, key)
	}
}

// Settled reports whether the hub has confirmed the end of every contract.
func (c *Contracts) Settled() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.unwritten)+len(c.written) == 0
}

func (c *Contracts) run() {
	defer close(c.done)
	for tick, failing, running := time.Tick(writeEvery), false, true; running; {
		select {
		case <-tick:
		case <-c.stopping:
			running = false
		}
		if err := c.Flush(); failing != (err != nil) {
			failing = !failing
			c.trouble(err)
		}
	}
}

// Flush returns once all that has been recorded is in the file.
func (c *Contracts) Flush() error {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	c.mu.Lock()
	facts := c.unwritten
	if len(facts) == 0 {
		c.mu.Unlock()
		return nil
	}
	c.unwritten = map[uint64]any{}
	for key := range facts {
		c.written[key] = true
	}
	c.mu.Unlock()
	err := c.write(func(tx *transaction) {
		for key, fact := range facts {
			if fact == nil {
				tx.exec("DELETE FROM contracts WHERE key = ?", int64(key))
			} else {
				tx.exec("REPLACE INTO contracts VALUES (?, ?)", int64(key), asJSON{fact})
			}
		}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, fact := range facts {
		if _, newer := c.unwritten[key]; err != nil && !newer {
			c.unwritten[key] = fact
		} else if err == nil && fact == nil {
			delete(c.written, key)
		}
	}
	return err
}

// Close writes what is left, if it can.
func (c *Contracts) Close() {
	close(c.stopping)
	<-c.done
	c.close()
}
