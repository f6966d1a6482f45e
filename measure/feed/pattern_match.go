package feed

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// match is one way in which a name has the shape of a pattern.
type match struct {
	// spellings and texts have an item for each placeholder.
	spellings, texts []string
	rank             int
	// date is "" if the numbers are no date, and disagree says that this is because they are two.
	date     Date
	disagree bool
}

// scanFunc gives each shape at the start of text that placeholder i could stand for.
type scanFunc func(i int, text string, earlier numbers, found func(scanned))

// maxSteps bounds the work on one name, where many stars and placeholders multiply the ways to try.
const maxSteps = 2000

// matches gives the best-ranked ways to match a name.
func (p Pattern) matches(name string, scan scanFunc) (best []match) {
	spellings, texts := make([]string, len(p.placeholders)), make([]string, len(p.placeholders))
	var steps int
	var from func(i, at, rank int, earlier numbers)
	from = func(i, at, rank int, earlier numbers) {
		steps++
		if i == len(p.placeholders) {
			isOutranked := len(best) > 0 && rank > best[0].rank
			if !isOutranked && (earlier.has[monthField] || earlier.has[yearDayField]) && p.endsWith(name[at:]) {
				m := match{slices.Clone(spellings), slices.Clone(texts), rank, earlier.date(), earlier.disagree}
				best = keepBest(best, m, func(m match) int { return m.rank })
			}
			return
		}
		for _, start := range p.starts(i, name, at) {
			scan(i, name[start:], earlier, func(s scanned) {
				text := name[start : start+s.length]
				cutsNumber := isDigitAt(name, start-1) && startsShort(text)
				if !cutsNumber && steps < maxSteps {
					spellings[i], texts[i] = s.spelling, text
					from(i+1, start+s.length, rank+s.rank, s.numbers)
				}
			})
		}
	}
	from(0, 0, 0, numbers{})
	return best
}

func startsShort(text string) bool { return isDigitAt(text, 0) && !isDigitAt(text, 1) }
func endsShort(text string) bool {
	return isDigitAt(text, len(text)-1) && !isDigitAt(text, len(text)-2)
}

// mark stands for a date while the glob beside it is matched.
const mark = "\x00"

// starts gives the places where placeholder i can start, if the text before it starts at from.
func (p Pattern) starts(i int, name string, from int) (starts []int) {
	glob := p.around[i]
	if strings.HasPrefix(name[from:], glob) && !strings.ContainsAny(glob, globCharacters) {
		return []int{from + len(glob)}
	}
	if !strings.ContainsAny(glob, globCharacters) {
		return nil
	}
	var lead string
	if i > 0 {
		lead = mark
	}
	for start := from; start < len(name); start++ {
		mayStart := p.placeholders[i].spelling != nil || !isInsideWord(name, start)
		if mayStart && doublestar.MatchUnvalidated(lead+glob+mark, lead+name[from:start]+mark) {
			starts = append(starts, start)
		}
	}
	return starts
}

// isInsideWord reports whether a place lies between two digits or two letters.
func isInsideWord(text string, at int) bool {
	return isDigitAt(text, at-1) && isDigitAt(text, at) || at > 0 && isLetter(rune(text[at-1])) && isLetter(rune(text[at]))
}

// endsWith matches what follows the last date. As in any glob, a folder takes all that it holds.
func (p Pattern) endsWith(rest string) bool {
	glob := p.around[len(p.around)-1]
	if below, found := strings.CutPrefix(rest, glob); found && (below == "" || below[0] == '/') {
		return true
	}
	return strings.ContainsAny(glob, globCharacters) &&
		(doublestar.MatchUnvalidated(mark+glob, mark+rest) || doublestar.MatchUnvalidated(mark+glob+"/**", mark+rest))
}

// scanDate is the scanFunc for dates.
func (p Pattern) scanDate(i int, text string, earlier numbers, found func(scanned)) {
	if s := p.placeholders[i].spelling; s != nil {
		if length := s.scan(text, &earlier); length > 0 {
			found(scanned{spelling: s.text, length: length, numbers: earlier})
		}
		return
	}
	if !p.mayCrossFolders(i) {
		text, _, _ = strings.Cut(text, "/")
	}
	scanUsual(text, earlier, found)
}

// scanNearDate is the scanFunc for what may have been meant as a date: any usual spelling, or five digits or more.
func (p Pattern) scanNearDate(i int, text string, earlier numbers, found func(scanned)) {
	p.scanDate(i, text, earlier, found)
	text, _, _ = strings.Cut(text, "/")
	scanUsual(text, earlier, found)
	earlier.has[monthField] = true
	for end, digits := 0, 0; end < len(text) && strings.IndexByte("0123456789-_.: T", text[end]) >= 0; end++ {
		if isDigitAt(text, end) {
			digits++
			if digits >= 5 && isDigitAt(text, 0) && !isDigitAt(text, end+1) {
				found(scanned{length: end + 1, numbers: earlier})
			}
		}
	}
}

// Matches reports whether a name has the shape of the pattern, be its date real or not.
func (p Pattern) Matches(name string) bool { return len(p.matches(name, p.scanDate)) > 0 }
