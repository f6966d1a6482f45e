package feed

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxPlaceholders has room for each field in a place of its own, twice.
const maxPlaceholders = 12

const globCharacters = `*?[{\`

// Pattern is a location with {date} in it.
type Pattern struct {
	location string
	// base is the leading folders, whose number is the same in every path.
	base string
	// around is the text before, between and after the placeholders, below base.
	around       []string
	placeholders []placeholder
}

// placeholder is one {date} or {date:SPELLING}.
type placeholder struct {
	start, end int
	// spelled is what follows the colon, and spelling is nil if there is none.
	spelled  string
	spelling *spelling
}

// IsDated reports whether a location has {date} in it, with or without a spelling.
func IsDated(location string) bool { return len(findPlaceholders(location)) > 0 }

// findPlaceholders passes over other braces, which are a glob's. One that never closes has no end.
func findPlaceholders(location string) (found []placeholder) {
	for i := 0; i < len(location); i++ {
		if location[i] == '\\' && filepath.Separator != '\\' {
			i++
			continue
		}
		if location[i] != '{' {
			continue
		}
		inside, _, isClosed := strings.Cut(location[i+1:], "}")
		name, spelled, _ := strings.Cut(inside, ":")
		if !strings.EqualFold(strings.TrimSpace(name), "date") {
			continue
		}
		if !isClosed {
			return append(found, placeholder{start: i})
		}
		found = append(found, placeholder{start: i, end: i + len(inside) + len("{}"), spelled: strings.TrimSpace(spelled)})
		i += len(inside)
	}
	return found
}

// ParsePattern refuses a location that is not dated, or whose spelling cannot be read.
func ParsePattern(location string) (Pattern, error) {
	p := Pattern{location: location, placeholders: findPlaceholders(location)}
	switch {
	case len(p.placeholders) == 0:
		return Pattern{}, errors.New("has no {date}")
	case len(p.placeholders) > maxPlaceholders:
		return Pattern{}, fmt.Errorf("has {date} more than %d times", maxPlaceholders)
	}
	slashed := filepath.ToSlash(location)
	fixed := slashed[:p.placeholders[0].start]
	if anyDepth := strings.Index("/"+fixed, "/**/"); anyDepth >= 0 {
		fixed = fixed[:anyDepth]
	}
	p.base = location[:strings.LastIndexByte(fixed, '/')+1]
	if strings.HasSuffix(p.base, "://") {
		return Pattern{}, errors.New("has {date} in the name of its bucket or host; it can stand only in the path")
	}
	from := len(p.base)
	for i := range p.placeholders {
		h := &p.placeholders[i]
		before := slashed[from:h.start]
		if err := h.parse(before); err != nil {
			return Pattern{}, err
		}
		p.around, from = append(p.around, withoutEmptyNames(before)), h.end
	}
	tail := withoutEmptyNames(slashed[from:])
	if strings.HasSuffix(tail, "/") {
		tail += "*"
	}
	p.around = append(p.around, tail)
	if err := p.checkFields(); err != nil {
		return Pattern{}, err
	}
	return p, nil
}

func (h *placeholder) parse(before string) error {
	name := before[strings.LastIndexByte(before, '/')+1:]
	switch {
	case h.end == 0:
		return errors.New("has a {date that never closes; add the }")
	case strings.LastIndexByte(name, '{') > strings.LastIndexByte(name, '}'):
		return errors.New("has {date} inside other braces; write it with one pair, outside any list of names")
	case h.spelled == "":
		return nil
	}
	s, err := parseSpelling(h.spelled)
	if err != nil {
		return fmt.Errorf("the spelling %s %w; %s", h.spelled, err, spellingHelp)
	}
	h.spelling = &s
	return nil
}

func withoutEmptyNames(text string) string {
	for strings.Contains(text, "//") || strings.Contains(text, "/./") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "//", "/"), "/./", "/")
	}
	return text
}

// checkFields makes sure that the spellings together give a date.
func (p Pattern) checkFields() error {
	if p.hasUsualSpelling() {
		return nil
	}
	has := func(f field) bool {
		return slices.ContainsFunc(p.placeholders, func(h placeholder) bool {
			return h.spelling.has(f) || (f == monthField || f == dayField) && h.spelling.has(yearDayField)
		})
	}
	for f, name := range []string{"year", "month", "day", "hour", "minute"} {
		if f := field(f); !has(f) && (f <= monthField || has(f+1) || f == dayField && has(minuteField)) {
			return fmt.Errorf("the spelling of the date has no %s; %s", name, spellingHelp)
		}
	}
	return nil
}

func (p Pattern) hasUsualSpelling() bool {
	return slices.ContainsFunc(p.placeholders, func(h placeholder) bool { return h.spelling == nil })
}

// Glob matches every file that the pattern may match, and any whose name really has {date} in it.
func (p Pattern) Glob() string {
	const withDigit = "*[0-9}]*"
	var glob strings.Builder
	glob.WriteString(p.base + p.around[0])
	// skipsName says that the rest of a name is left out, since it may lie some folders further down.
	var skipsName bool
	for i, h := range p.placeholders {
		switch {
		case h.spelling != nil && !skipsName:
			glob.WriteString(h.spelling.glob(withDigit))
		case !skipsName:
			skipsName = p.mayCrossFolders(i)
			glob.WriteString(withDigit)
		}
		after := p.around[i+1]
		if _, below, found := strings.Cut(after, "/"); skipsName && found {
			after, skipsName = "/**/"+below, false
		}
		if !skipsName {
			glob.WriteString(after)
		}
	}
	return glob.String()
}

// Ending is the literal text that the pattern ends with, which [Pattern.Glob] may have to leave out.
func (p Pattern) Ending() string {
	tail := p.around[len(p.around)-1]
	return tail[strings.LastIndexAny(tail, `/*?]}\`)+1:]
}

// mayCrossFolders reports whether a plain {date} can be 2027/01/04: if it starts a name, or follows a label such as dt=.
func (p Pattern) mayCrossFolders(i int) bool {
	before := p.around[i]
	return startsName(before) && (i == 0 || before != "")
}

func startsName(before string) bool {
	return before == "" || strings.HasSuffix(before, "/") || strings.HasSuffix(before, "=")
}

func (s spelling) glob(withDigit string) string {
	names := []string{"?*"}
	for _, t := range s.tokens {
		if t.digits > 0 {
			names[len(names)-1] = withDigit
		}
		for range strings.Count(t.text, "/") {
			names = append(names, "?*")
		}
	}
	return strings.Join(names, "/")
}

// Name is the part of a listed path that [Pattern.Read] takes. root is what the listing put in front of a
// relative location, if anything.
func (p Pattern) Name(root, path string) string {
	name := filepath.ToSlash(filepath.Clean(path))
	base := filepath.ToSlash(filepath.Join(root, p.base, "name"))
	for range strings.Count(base, "/") {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

// NameInside makes up the name of a file that the pattern would match in a date's folder.
func (p Pattern) NameInside(folder string) string {
	if _, below, found := strings.Cut(p.around[len(p.around)-1], "/"); found {
		return folder + "/" + below
	}
	return folder
}

// with replaces each placeholder.
func (p Pattern) with(text func(i int) string) string {
	var location strings.Builder
	var from int
	for i, h := range p.placeholders {
		location.WriteString(p.location[from:h.start])
		location.WriteString(text(i))
		from = h.end
	}
	return location.String() + p.location[from:]
}

// spelledAs writes a spelling into each placeholder.
func (p Pattern) spelledAs(spellings []string) string {
	return p.with(func(i int) string { return "{date:" + spellings[i] + "}" })
}
