package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The Spring keys that describe a source, in their relaxed form.
const (
	listKey     = "csvconfigs"
	locationKey = "filelocation"
	nameKey     = "filename"
)

// springEntry is a group of Spring properties that names one data file, such as csv-configs.artist.
type springEntry struct {
	// first is the group's first property, and key the prefix that its properties share.
	first     property
	key, name string
}

func parseSpring(root []*document, opts Options) (sources []Source, notes []string, err error) {
	loader := configLoader{Options: opts}
	documents, err := loader.activeDocuments(root)
	if err != nil {
		return nil, nil, err
	}
	values, notes := merge(documents), loader.notes
	if err := checkKeyCollisions(documents); err != nil {
		return nil, nil, err
	}
	entries, unlisted := values.listedEntries(), values.unlistedEntries()
	if len(entries) == 0 {
		entries = unlisted
	} else if len(unlisted) > 0 {
		notes = append(notes, fmt.Sprintf("left out what stands outside csv-configs: %d of the entries, the first on %s",
			len(unlisted), unlisted[0].first.location()))
	}
	var problems []string
	firstOf, indexOf := map[string]property{}, map[string]int{}
	for _, e := range entries {
		source, err := values.source(e)
		name := NameKey(source.Name)
		earlier, isTaken := firstOf[name]
		switch {
		case err != nil:
			problems = append(problems, fmt.Sprintf("%q on %s: %v", source.Name, e.first.location(), err))
		case !isTaken:
			firstOf[name], indexOf[name] = e.first, len(sources)
			sources = append(sources, source)
		case earlier.document != e.first.document:
			notes = append(notes, fmt.Sprintf("%q on %s takes the place of the one on %s",
				source.Name, e.first.location(), earlier.location()))
			sources[indexOf[name]] = source
		case sources[indexOf[name]].Path != source.Path:
			problems = append(problems, fmt.Sprintf("%q on %s: another file has that name on %s",
				source.Name, e.first.location(), earlier.location()))
		}
	}
	if len(problems) > 0 {
		return nil, nil, unresolvedError(problems)
	} else if len(sources) == 0 {
		return nil, nil, errors.New(strings.Join(append([]string{
			"found no sources: expected a sources list, or csv-configs entries with fileLocation and fileName"}, notes...), "; "))
	}
	return sources, notes, nil
}

// checkKeyCollisions refuses two entries of one document whose relaxed keys are equal, such as iso_3166_1 and iso_31661.
func checkKeyCollisions(documents []*document) error {
	for _, d := range documents {
		seen := map[string]property{}
		for _, p := range d.properties {
			start, last := p.entryStart(), len(p.path)-1
			if start == 0 || start >= last || relaxedKey(p.path[last]) != nameKey {
				continue
			}
			if other, found := seen[p.key]; found && other.path[other.entryStart()] != p.path[start] && other.value != p.value {
				return fmt.Errorf("%s: %s and %s are one key to Spring; rename one",
					p.location(), other.path[other.entryStart()], p.path[start])
			}
			seen[p.key] = p
		}
	}
	return nil
}

func unresolvedError(problems []string) error {
	const shown = 5
	more := len(problems) - shown
	if more > 0 {
		problems = append(problems[:shown], fmt.Sprintf("and %d more", more))
	}
	return errors.New("cannot resolve " + strings.Join(problems, "; "))
}

// entryStart is the index in a property's path of the part after csv-configs, or 0 if there is no such part.
func (p property) entryStart() int {
	return 1 + slices.IndexFunc(p.path, func(part string) bool { return relaxedKey(part) == listKey })
}

func (e *environment) has(path []string, key string) bool {
	_, found := e.lookUp(strings.TrimPrefix(keyOf(path)+"."+key, "."))
	return found
}

// listedEntries are all the children of csv-configs, whether or not they name a file.
func (e *environment) listedEntries() (entries []springEntry) {
	seen := map[string]bool{}
	for _, p := range e.properties {
		start := p.entryStart()
		if start == 0 || start == len(p.path) {
			continue
		}
		// A name may have dots, as public.area has.
		end := start + 1
		for longer := end; longer < len(p.path); longer++ {
			if e.has(p.path[:longer], nameKey) || e.has(p.path[:longer], locationKey) {
				end = longer
				break
			}
		}
		key := keyOf(p.path[:end])
		if !seen[key] {
			seen[key] = true
			entries = append(entries, springEntry{p, key, strings.Join(p.path[start:end], ".")})
		}
	}
	return entries
}

// unlistedEntries are the groups outside csv-configs that have both fileLocation and fileName.
func (e *environment) unlistedEntries() (entries []springEntry) {
	for _, p := range e.properties {
		last := len(p.path) - 1
		if last >= 0 && relaxedKey(p.path[last]) == nameKey && p.entryStart() == 0 && e.has(p.path[:last], locationKey) {
			entries = append(entries, springEntry{p, keyOf(p.path[:last]), strings.Join(p.path[max(0, last-1):last], "")})
		}
	}
	return entries
}

func (e *environment) source(entry springEntry) (Source, error) {
	field := func(key string) (string, error) {
		value, _ := e.lookUp(strings.TrimPrefix(entry.key+"."+key, "."))
		return e.expand(value)
	}
	folder, folderErr := field(locationKey)
	name, nameErr := field(nameKey)
	source := Source{Name: entry.name}
	if entry.name == "" || isIndex(entry.name) {
		given, _ := field("name")
		source.Name = cmp.Or(given, path.Base(name))
	}
	switch {
	case cmp.Or(folderErr, nameErr) != nil:
		return source, cmp.Or(folderErr, nameErr)
	case name == "":
		return source, errors.New("it has no fileName")
	case strings.HasPrefix(cmp.Or(folder, name), "classpath:"), strings.HasPrefix(folder, "classpath*:"):
		return source, fmt.Errorf("%s is inside the loader's own jar", cmp.Or(folder, name))
	}
	if onDisk, isURL := strings.CutPrefix(folder, "file:"); isURL {
		folder = strings.TrimPrefix(onDisk, "//")
	}
	// The path is not trimmed, so that a stray space or invisible character is reported when the source is weighed.
	if folder != "" && !strings.HasSuffix(folder, "/") && !strings.HasSuffix(folder, `\`) && !strings.HasPrefix(name, "/") {
		folder += "/"
	}
	source.Path = folder + name
	return source, nil
}
