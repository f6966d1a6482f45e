package trial

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
)

// The SQLSTATEs that need a remedy of their own.
const (
	badCopyFormat   = "22P04"
	badEncoding     = "22021"
	untranslatable  = "22P05"
	nullViolation   = "23502"
	uniqueViolation = "23505"
)

const (
	// Each rejected row costs a COPY. So after enoughRows of one kind, the trial stops asking about that kind. A table
	// that has had manyRows rejected in all gets only maxExamples of each further kind.
	enoughRows = 40
	manyRows   = 200
	firstBatch = 16
)

// errRedefined restarts the screening, with a table that has given way.
var errRedefined = errors.New("the definition has changed")

// screening finds the rows that the server rejects. It takes them in a random order, so that the share among the first
// few stands for the table.
type screening struct {
	*table
	session  *session
	shuffled []*target.Row
	// next is how many of shuffled are in the scratch table, and reached the most that ever were.
	next, reached int
	// rejected rows are taken out of shuffled.
	rejected int
}

// screen takes the rejected rows out of t.rows, and also those that there was no time to check.
func (t *table) screen(s *session, first *rowError, deadline time.Time) error {
	t.isScreened = true
	sc := &screening{table: t, session: s, shuffled: slices.Clone(t.rows)}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(sc.shuffled), func(i, j int) { sc.shuffled[i], sc.shuffled[j] = sc.shuffled[j], sc.shuffled[i] })
	err := errRedefined
	for errors.Is(err, errRedefined) {
		err = t.dropRefusedIndexes(s, deadline)
		if err == nil {
			err = s.transaction(deadline, sc.loadAll)
		}
	}
	if err != nil && !errors.Is(err, errOutOfTime) {
		return err
	}
	sc.reached = min(sc.reached, len(sc.shuffled))
	if len(t.rejections) == 0 {
		// The time ran out before the screening came to the row that is known to fail.
		r := t.rejectionFor(first.refusal)
		r.add(first.row, first.reason)
		t.settle(r, t.rows)
	}
	for _, r := range t.rejections {
		if !r.isSettled {
			t.settle(r, sc.shuffled[:sc.reached])
		}
	}
	accepted := make(map[*target.Row]bool, sc.reached)
	for _, row := range sc.shuffled[:sc.reached] {
		accepted[row] = true
	}
	t.rows = slices.DeleteFunc(t.rows, func(row *target.Row) bool { return !accepted[row] })
	t.result.CheckedRecords = max(t.result.CheckedRecords, int64(sc.reached+sc.rejected))
	return nil
}

// loadAll doubles its batches while they pass. After a rejection it sends the rows before that one again, so that
// later rows meet their keys.
func (sc *screening) loadAll() error {
	s, own := sc.session, sc.newScratch(sc.session.server)
	if err := s.define(slices.Concat(own.createTable(), own.createIndexes())...); err != nil {
		return err
	}
	sc.next = 0
	undo := "SAVEPOINT batch"
	for size := firstBatch; sc.next < len(sc.shuffled); {
		if err := s.exec(undo); err != nil {
			return err
		}
		batch := sc.shuffled[sc.next:min(sc.next+size, len(sc.shuffled))]
		err := s.copyIn(own.copyStatement(), sc.encode(batch))
		if err == nil {
			sc.next += len(batch)
			sc.reached = max(sc.reached, sc.next)
			size *= 2
			undo = "RELEASE batch; SAVEPOINT batch"
			continue
		}
		found, ok := own.readRefusal(err, batch)
		if !ok {
			return err
		}
		if err := sc.reject(found); err != nil {
			return err
		}
		size = max(found.line-1, firstBatch)
		undo = "ROLLBACK TO batch"
	}
	return nil
}

func (sc *screening) reject(found refusal) error {
	at := sc.next + found.line - 1
	r := sc.rejectionFor(found)
	row := sc.shuffled[at]
	if found.code == uniqueViolation && found.index >= 0 && len(r.examples) < maxExamples {
		row = sc.laterTwin(row, sc.definition.Indexes[found.index], r.examples)
	}
	r.add(row, found.reason)
	sc.rejected++
	isEnough := r.Rows >= enoughRows || sc.rejected > manyRows && r.Rows >= maxExamples
	// Another row of a kind that gave way is the sign of a remedy that did not help.
	if isEnough && !r.isSettled && sc.giveWay(found) {
		sc.settleColumn(r, found, slices.Concat(sc.shuffled[:at], sc.shuffled[at+1:max(at+1, sc.reached)]))
		return errRedefined
	}
	sc.shuffled = slices.Delete(sc.shuffled, at, at+1)
	if at < sc.reached {
		sc.reached--
	}
	if isEnough && !r.isSettled {
		sc.dropRowsLike(found, r)
	}
	return nil
}

// laterTwin finds the row that a real load would reject. Out of order, the server may have refused the first row
// that has a key, which a real load accepts.
func (t *table) laterTwin(refused *target.Row, index ddl.Index, named []*target.Row) *target.Row {
	isFirst := true
	for _, row := range t.rows {
		differs := slices.ContainsFunc(index.Keys, func(key ddl.Key) bool {
			a, b := row.Values[key.Column], refused.Values[key.Column]
			return a.Null || a.Text != b.Text && (key.Function == "" || !strings.EqualFold(a.Text, b.Text))
		})
		if differs {
			continue
		}
		if !isFirst && !slices.Contains(named, row) {
			return row
		}
		isFirst = false
	}
	return refused
}

// settleColumn settles r. A column that has become text also rejects no more rows for any other fault of its type.
func (sc *screening) settleColumn(r *rejection, found refusal, others []*target.Row) {
	sc.settle(r, others)
	if found.index >= 0 || found.code == nullViolation {
		return
	}
	for _, other := range sc.rejections {
		if other.Column == r.Column && !other.isSettled && other.Code != nullViolation && other.Code != uniqueViolation {
			sc.settle(other, others)
		}
	}
}

// giveWay changes the definition so that it takes rows like the refused one, if any change can.
func (sc *screening) giveWay(found refusal) bool {
	switch {
	case found.index >= 0 && found.code == uniqueViolation:
		sc.definition.Indexes[found.index].Unique = false
	case found.index >= 0:
		sc.dropIndex(found.index)
	case found.place < 0 || found.isOfRow:
		return false
	case found.code == nullViolation:
		sc.definition.Columns[found.place].NotNull = false
	default:
		sc.definition.Columns[found.place].Type = ddl.Type{Kind: ddl.Text}
		sc.lack("the type of %s, which was timed as text", found.column)
	}
	return true
}

// dropRowsLike takes out the rows that no table would accept, if they can be told without the server.
func (sc *screening) dropRowsLike(found refusal, r *rejection) {
	if !slices.Contains([]string{badCopyFormat, badEncoding, untranslatable}, found.code) {
		return
	}
	if found.code == untranslatable {
		// Only the server knows which characters it has, so the share is that among the rows so far.
		sc.settle(r, sc.shuffled[:sc.next])
	}
	kept := sc.shuffled[:sc.next]
	for _, row := range sc.shuffled[sc.next:] {
		if found.code == badCopyFormat && extraFields(row) != 0 || found.code != badCopyFormat && sc.badText(row, found.code) == found.place {
			r.alike += row.Weight
		} else {
			kept = append(kept, row)
		}
	}
	sc.shuffled = kept
	sc.reached = sc.next
	if !r.isSettled {
		sc.settle(r, sc.shuffled)
	}
}

// badText is the first column whose text could cause an error of encoding, or -1.
func (t *table) badText(row *target.Row, code string) int {
	isBad := func(v format.Value) bool { return !utf8.ValidString(v.Text) || strings.Contains(v.Text, "\x00") }
	if code == untranslatable {
		isBad = func(v format.Value) bool { return utf8.RuneCountInString(v.Text) < len(v.Text) }
	}
	for _, place := range t.order {
		if isBad(t.value(row, place)) {
			return place
		}
	}
	return -1
}
