// Package tidy mends a location that was pasted with quotes, spaces or invisible characters.
package tidy

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// List lists a location as given. If that finds nothing, it tries again without stray quotes, spaces and
// invisible characters. used is the location that was listed, and removed says in words what was taken
// off.
func List(
	ctx context.Context, list func(context.Context, string) []storage.Entry, location string,
) (entries []storage.Entry, used, removed string) {
	entries = list(ctx, location)
	if !isAbsent(entries) {
		return entries, location, ""
	}
	t := tidier{text: location}
	for _, step := range []func(){t.trimEnds, t.dropInvisible, t.trimEachName} {
		before := t.text
		step()
		if t.text == before || t.text == "" {
			continue
		}
		tidied := list(ctx, t.text)
		if !isAbsent(tidied) {
			return tidied, t.text, english.WordSeries(t.removed, "and")
		}
		// The error for the tidied location is the more useful, as it may suggest a similar name.
		entries[0].Err = tidied[0].Err
	}
	entries[0].Err = withHint(entries[0].Err, location)
	return entries, location, ""
}

func isAbsent(entries []storage.Entry) bool {
	return (len(entries) == 1 || entries[1].Role != storage.Data) &&
		storage.HasStatus(entries[0].Err, storage.StatusMissing, storage.StatusNoMatch, storage.StatusNotServed)
}

const quotes = "\"'`“”‘’„«»"

func isInvisible(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Cc) }

type tidier struct {
	text    string
	removed []string
}

func (t *tidier) change(to, what string) {
	if to != t.text && !slices.Contains(t.removed, what) {
		t.removed = append(t.removed, what)
	}
	t.text = to
}

func (t *tidier) trimEnds() {
	for before := ""; before != t.text; {
		before = t.text
		t.change(strings.TrimSpace(t.text), "surrounding spaces")
		t.change(strings.TrimFunc(t.text, isInvisible), "invisible characters")
		first, opening := utf8.DecodeRuneInString(t.text)
		last, closing := utf8.DecodeLastRuneInString(t.text[opening:])
		if strings.ContainsRune(quotes, first) && strings.ContainsRune(quotes, last) {
			t.change(t.text[opening:len(t.text)-closing], "wrapping quotes")
		}
	}
}

// isStray is false for the joiners that Persian, the Indic scripts and emoji are spelt with.
func isStray(previous, r rune) bool {
	return isInvisible(r) && (!unicode.Is(unicode.Join_Control, r) || previous <= unicode.MaxLatin1)
}

func (t *tidier) dropInvisible() {
	var kept strings.Builder
	var previous rune
	for rest := t.text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if !isStray(previous, r) {
			kept.WriteString(rest[:size])
		}
		previous, rest = r, rest[size:]
	}
	t.change(kept.String(), "invisible characters")
}

func (t *tidier) trimEachName() {
	names := strings.Split(t.text, "/")
	for i, name := range names {
		part := tidier{name, t.removed}
		part.trimEnds()
		names[i], t.removed = part.text, part.removed
	}
	t.text = strings.Join(names, "/")
}
