package scan

import (
	"bytes"
	"strings"
)

// Rival scans the same stream as another Scanner by a syntax that differs in its quoting or comments.
// It does no work until a byte comes that the two could read differently.
type Rival struct {
	base    *Scanner
	syntax  Syntax
	scanner *Scanner
	// atFieldStart says that only padding has come since a field began, which the base may not know.
	atFieldStart bool
}

// NewRival takes a base that has just been reset.
func NewRival(base *Scanner, syntax Syntax) *Rival {
	return &Rival{base: base, syntax: syntax, atFieldStart: true}
}

// Feed must be given p just before the base is.
func (r *Rival) Feed(p []byte) {
	if r.scanner == nil && len(p) > 0 && r.mayDiffer(p) {
		r.fork()
	}
	if r.scanner != nil {
		r.scanner.Feed(p)
	} else if text := bytes.TrimRight(p, r.padding()); len(text) > 0 {
		r.atFieldStart = isBreak(text[len(text)-1]) || r.syntax.Delimiter != "" && bytes.HasSuffix(text, []byte(r.syntax.Delimiter))
	}
}

func (r *Rival) padding() string { return strings.ReplaceAll(" \t", r.syntax.Delimiter, "") }

func (r *Rival) mayDiffer(p []byte) bool {
	ours, theirs := &r.syntax, &r.base.syntax
	has := func(b byte) bool { return bytes.IndexByte(p, b) >= 0 }
	switch {
	case ours.Comment != theirs.Comment:
		return theirs.Comment != "" || has(ours.Comment[0])
	case ours.Quote != theirs.Quote:
		return theirs.Padded || ours.Quote != 0 && has(ours.Quote) || theirs.Quote != 0 && has(theirs.Quote)
	case ours.Padded != theirs.Padded:
		return theirs.Padded || ours.longDelimiter() || ours.Backslash != theirs.Backslash || has(ours.Quote)
	default:
		return has('\\')
	}
}

func (r *Rival) fork() {
	r.scanner = New(r.syntax)
	r.scanner.kernel, r.scanner.progress = r.base.kernel, r.base.progress
	r.scanner.held = append(r.scanner.held, r.base.held...)
	if r.syntax.Padded && !r.base.syntax.Padded && r.atFieldStart {
		r.scanner.quotes.fieldStart = 1
	}
}

// Tally is the Scanner's.
func (r *Rival) Tally() Tally {
	if r.scanner == nil {
		return r.base.Tally()
	}
	return r.scanner.Tally()
}

// Finish feeds the last bytes and ends the stream. It leaves the base as it is.
func (r *Rival) Finish(p []byte) Tally {
	if r.scanner == nil {
		r.fork()
	}
	r.scanner.Feed(p)
	return r.scanner.Finish()
}
