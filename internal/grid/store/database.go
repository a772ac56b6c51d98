// Package store keeps a hub's members, jobs and ledger, and a worker's contracts, in SQLite.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID is "gmkt", which marks an SQLite file as ours.
const applicationID = 0x676d6b74

// schema lists the steps from an empty file to the present format. A store's version is the number
// that it has had, so a released step never changes.
type schema []string

// database has one connection for writing, and others that read what it has committed.
type database struct {
	path string
	pool *sql.DB
	// reads holds a *sql.Stmt for each query, as compiling a simple one takes longer than running it.
	reads sync.Map

	mu         sync.Mutex
	writer     *sql.Conn
	statements map[string]*sql.Stmt
}

// DamageError reports a store that cannot be trusted. The store is left as it is.
type DamageError struct{ Path, Cause string }

func (e *DamageError) Error() string {
	return fmt.Sprintf("the store %s is damaged (%s). Nothing has been changed. Put back a copy of it, or salvage it with "+
		"`sqlite3 FILE .recover`; to start afresh without what it held, move its whole folder away", e.Path, e.Cause)
}

// open makes a new store only where none is expected.
func open(path string, steps schema, expected bool) (*database, error) {
	if info, err := os.Stat(path); expected && (err != nil || info.Size() == 0) {
		return nil, &DamageError{path, "it is missing or empty"}
	}
	name := url.URL{Scheme: "file", Path: path, RawQuery: "_busy_timeout=10000&_synchronous=FULL"}
	pool, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(8)
	pool.SetMaxIdleConns(8)
	d := &database{path: path, pool: pool, statements: map[string]*sql.Stmt{}}
	if d.writer, err = pool.Conn(context.Background()); err == nil {
		err = d.migrate(steps, expected)
	}
	if err != nil {
		d.close()
		return nil, d.explain(err)
	}
	return d, nil
}

func (d *database) migrate(steps schema, expected bool) error {
	var application, version int
	var check string
	err := d.pool.QueryRow("SELECT * FROM pragma_application_id, pragma_user_version, pragma_quick_check LIMIT 1").Scan(&application, &version, &check)
	switch {
	case err != nil:
		return err
	case check != "ok":
		return &DamageError{d.path, check}
	case application != applicationID && (expected || application != 0 || version != 0):
		return &DamageError{d.path, "it is not a gridmarket store"}
	case version > len(steps):
		return fmt.Errorf("%s has format %d, from a later release; this one reads up to %d", d.path, version, len(steps))
	}
	if _, err := d.writer.ExecContext(context.Background(), "PRAGMA journal_mode=WAL"); err != nil || version == len(steps) {
		return err
	}
	return d.write(func(tx *transaction) {
		for _, step := range steps[version:] {
			tx.exec(step)
		}
		tx.exec(fmt.Sprintf("PRAGMA application_id=%d; PRAGMA user_version=%d", applicationID, len(steps)))
	})
}

// ErrCannotWrite is wrapped by the error of a write that the disk did not take.
var ErrCannotWrite = errors.New("the store cannot be written; its disk may be full")

func (d *database) explain(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return &DamageError{d.path, err.Error()}
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
			return fmt.Errorf("%w (%w)", ErrCannotWrite, err)
		}
	}
	return err
}

// transaction does nothing more after its first error.
type transaction struct {
	*database
	err error
}

// write returns once all that change has done is on the disk, or else undoes it.
func (d *database) write(change func(*transaction)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	tx := &transaction{database: d}
	tx.exec("BEGIN IMMEDIATE")
	change(tx)
	if tx.exec("COMMIT"); tx.err != nil {
		(&transaction{database: d}).exec("ROLLBACK") // SQLite may have done so itself
	}
	return d.explain(tx.err)
}

func (tx *transaction) prepared(query string) *sql.Stmt {
	if tx.err == nil && tx.statements[query] == nil {
		tx.statements[query], tx.err = tx.writer.PrepareContext(context.Background(), query)
	}
	return tx.statements[query]
}

func (tx *transaction) exec(query string, args ...any) {
	if statement := tx.prepared(query); tx.err == nil {
		_, tx.err = statement.Exec(args...)
	}
}

// scan reads the one row that a query gives.
func (tx *transaction) scan(into any, query string, args ...any) {
	if statement := tx.prepared(query); tx.err == nil {
		tx.err = statement.QueryRow(args...).Scan(into)
	}
}

func (d *database) read(query string, args ...any) (*sql.Rows, error) {
	prepared, ok := d.reads.Load(query)
	if !ok {
		statement, err := d.pool.Prepare(query)
		if err != nil {
			return nil, err
		}
		if prepared, ok = d.reads.LoadOrStore(query, statement); ok {
			statement.Close()
		}
	}
	return prepared.(*sql.Stmt).Query(args...)
}

// collect reads every row of a query into the fields that it is given for each.
func collect[T any](d *database, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := d.read(query, args...)
	if err != nil {
		return nil, d.explain(err)
	}
	defer rows.Close()
	var all []T
	var row, zero T
	for into := fields(&row); rows.Next(); row = zero {
		if err := rows.Scan(into...); err != nil {
			return nil, d.explain(err)
		}
		all = append(all, row)
	}
	return all, d.explain(rows.Err())
}

func (d *database) close() {
	for _, statement := range d.statements {
		if statement != nil {
			statement.Close() // or the connection lingers, and its log is not merged into the file
		}
	}
	if d.writer != nil {
		d.writer.Close()
	}
	d.pool.Close()
}
