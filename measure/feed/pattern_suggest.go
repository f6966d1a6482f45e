package feed

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// maxSuggestions is for a folder that many feeds share.
	maxSuggestions = 4
	// maxSuggestionPaths is how many paths are searched for dates.
	maxSuggestionPaths = 50_000
)

// Suggest returns locations with {date} that could take the place of one without, the one with the most dates
// first. paths are the files that the location lists, relative if it is. The dates may be in their names, or in the
// location's own.
func Suggest(location string, paths []string) []string {
	if IsDated(location) {
		return nil
	}
	location = slashed(location)
	paths = paths[max(0, len(paths)-maxSuggestionPaths):]
	suggestions := suggestBelow(location, paths)
	if len(suggestions) == 0 {
		suggestions = suggestInPlace(location)
	}
	return suggestions[:min(len(suggestions), maxSuggestions)]
}

func slashed(location string) string { return filepath.ToSlash(storage.Clean(location)) }

// dateInText is where a text has a date. If a time follows a day, timeEnd is past it.
type dateInText struct {
	start, end, timeEnd int
	date                Date
}

// findDates is stricter than a pattern, since nobody has said that there is a date: 1.2.30 and 2027_1 are none.
func findDates(text string, from int) (dates []dateInText) {
	for start := from; start < len(text); start++ {
		if isInsideWord(text, start) {
			continue
		}
		best, bestRank := dateInText{start: start}, yearRank
		scanUsual(text[start:], numbers{}, func(s scanned) {
			found, date := text[start:start+s.length], s.numbers.date()
			isLoose := !strings.Contains(s.spelling, "MMM") && !strings.Contains(s.spelling, "=") &&
				(!strings.Contains(s.spelling, "YYYY") || !s.numbers.has[dayField] && (startsShort(found) || endsShort(found)))
			if date == "" || isLoose || strings.Contains(found, "/") && !startsName(text[:start]) {
				return
			}
			best.timeEnd = max(best.timeEnd, start+s.length)
			if s.rank < bestRank {
				best.end, best.date, bestRank = start+s.length, date, s.rank
			}
		})
		if best.date != "" {
			dates, start = append(dates, best), best.timeEnd-1
		}
	}
	return dates
}

// LastDateIn gives the last day or month in a path, as it is written there, or "".
func LastDateIn(path string) string {
	dates := findDates(path, 0)
	if len(dates) == 0 {
		return ""
	}
	last := dates[len(dates)-1]
	return path[last.start:last.end]
}

// suggestInPlace takes the location for one delivery, and its last date for the one that changes.
func suggestInPlace(location string) []string {
	dates := findDates(location, 0)
	if len(dates) == 0 {
		return nil
	}
	last := dates[len(dates)-1]
	var before string
	var from int
	for _, d := range dates[:len(dates)-1] {
		if strings.HasPrefix(string(last.date), string(d.date)) {
			before, from = before+location[from:d.start]+"{date}", d.end
		}
	}
	before += location[from:last.start] + "{date}"
	after := withAnyNumbers(location[last.end:])
	if last.timeEnd > last.end {
		return []string{before + after, before + withAnyNumbers(location[last.timeEnd:])}
	}
	return []string{before + after}
}

// withAnyNumbers puts one star for the stretch of each name that has numbers, such as those of a part or a time.
func withAnyNumbers(text string) string {
	const digits = "0123456789"
	names := strings.Split(text, "/")
	for i, name := range names {
		stem := strings.TrimSuffix(name, extension(name))
		if first := strings.IndexAny(stem, digits); first >= 0 && !strings.ContainsAny(name, globCharacters) {
			names[i] = stem[:first] + "*" + name[strings.LastIndexAny(stem, digits)+1:]
		}
	}
	return strings.Join(names, "/")
}

// extension is the suffixes of a name that start with a letter, as in .csv.bz2.
func extension(name string) string {
	stem := name
	for suffix := path.Ext(stem); len(suffix) > 1 && isLetter(rune(suffix[1])); suffix = path.Ext(stem) {
		stem = strings.TrimSuffix(stem, suffix)
	}
	return name[len(stem):]
}

// series is the paths that differ only in their dates and numbers.
type series struct {
	// above and below are the folders on each side of the names that hold the date.
	above, below string
	// before, after and afterTime have the rest of those names, for each path.
	before, after, afterTime []string
	dates                    map[Date]bool
}

func suggestBelow(location string, paths []string) (suggestions []string) {
	names := strings.Split(location, "/")
	if location == "." {
		names = nil
	}
	fixed := slices.IndexFunc(names, func(name string) bool { return strings.ContainsAny(name, globCharacters) })
	if fixed < 0 {
		fixed = len(names)
	}
	all := map[string]*series{}
	for _, file := range paths {
		addToSeries(all, names, fixed, slashed(file))
	}
	byDates := func(a, b string) int { return cmp.Or(len(all[b].dates)-len(all[a].dates), cmp.Compare(a, b)) }
	for _, key := range slices.SortedFunc(maps.Keys(all), byDates) {
		s := all[key]
		if len(s.dates) < 2 && len(s.before) < len(paths) {
			break
		}
		start := s.above + globFor(s.before) + "{date}"
		suggestions = append(suggestions, start+globFor(s.after)+s.below)
		// Several files a day, each with a time, may be several deliveries.
		if len(s.afterTime) == len(s.after) && len(s.after) > len(s.dates) {
			suggestions = append(suggestions, start+globFor(s.afterTime)+s.below)
		}
	}
	return suggestions
}

// addToSeries looks for a date past the fixed names of a location, and keeps the globs of its other names.
func addToSeries(all map[string]*series, names []string, fixed int, file string) {
	own := strings.SplitAfter(file, "/")
	dates := findDates(file, len(strings.Join(own[:min(fixed, len(own))], "")))
	if len(dates) == 0 {
		return
	}
	d := dates[max(0, slices.IndexFunc(dates, func(d dateInText) bool { return len(d.date) >= len(time.DateOnly) }))]
	first, last := strings.Count(file[:d.start], "/"), strings.Count(file[:d.end], "/")
	anyDepth := slices.Index(names, "**")
	var above, below string
	for i, name := range own[:first] {
		switch {
		case anyDepth >= 0 && i >= anyDepth:
		case i < len(names):
			above += names[i] + "/"
		case len(findDates(name, 0)) > 0 || len(name) == len("2027/") && strings.Contains(string(d.date), name[:4]):
			above += "*/" // The folder of a month or a year.
		default:
			above += globFor([]string{name})
		}
	}
	rest := names[min(last+1, len(names)):]
	if anyDepth >= 0 && anyDepth <= first {
		above, rest = above+"**/", names[anyDepth:]
	}
	after, _, isFolder := strings.Cut(file[d.end:], "/")
	if isFolder {
		below = "/" + strings.Join(rest, "/")
	}
	before := file[strings.LastIndexByte(file[:d.start], '/')+1 : d.start]
	key := strings.Join([]string{above, withAnyNumbers(before), withAnyNumbers(after), below}, mark)
	if all[key] == nil {
		all[key] = &series{above: above, below: below, dates: map[Date]bool{}}
	}
	s := all[key]
	s.before, s.after, s.dates[d.date] = append(s.before, before), append(s.after, after), true
	if d.timeEnd > d.end {
		afterTime, _, _ := strings.Cut(file[d.timeEnd:], "/")
		s.afterTime = append(s.afterTime, afterTime)
	}
}

// globFor matches some texts that differ only in their numbers.
func globFor(texts []string) string {
	text := strings.Map(func(r rune) rune {
		if strings.ContainsRune(globCharacters+"]}", r) {
			return rune(mark[0])
		}
		return r
	}, texts[0])
	if slices.ContainsFunc(texts, func(other string) bool { return other != texts[0] }) {
		text = withAnyNumbers(text)
	}
	return strings.ReplaceAll(text, mark, "?")
}

// DefaultName is the end of a location, from the name that says what it holds: orders_{date}.csv, or
// orders/dt={date}/part-*.csv.
func DefaultName(location string) string {
	placeholders := findPlaceholders(location)
	if len(placeholders) == 0 {
		return filepath.Base(location)
	}
	before := filepath.ToSlash(location[:placeholders[0].start])
	start := strings.LastIndexByte(before, '/') + 1
	if start > 0 && startsName(before) {
		start = strings.LastIndexByte(before[:start-1], '/') + 1
	}
	return location[start:]
}
