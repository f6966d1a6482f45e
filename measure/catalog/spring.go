package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The keys that matter, in their relaxed form.
const (
	listKey     = "csvconfigs"
	locationKey = "filelocation"
	nameKey     = "filename"
)

// entry is the properties that name one file.
type entry struct {
	// first is one of them, and key what stands before theirs.
	first     property
	key, name string
}

func parseSpring(own []*document, opts Options) (sources []Source, notes []string, err error) {
	a := application{Options: opts}
	documents, err := a.documents(own)
	if err != nil {
		return nil, nil, err
	}
	values, notes := merge(documents), a.notes
	if err := findClash(documents); err != nil {
		return nil, nil, err
	}
	entries, loose := values.listedEntries(), values.looseEntries()
	if len(entries) == 0 {
		entries = loose
	} else if len(loose) > 0 {
		notes = append(notes, fmt.Sprintf("left out what stands outside csv-configs: %d of the entries, the first on %s", len(loose), loose[0].first.place()))
	}
	var faults []string
	firstOf, placeOf := map[string]property{}, map[string]int{}
	for _, e := range entries {
		source, err := values.source(e)
		name := strings.ToLower(source.Name)
		earlier, isTaken := firstOf[name]
		switch {
		case err != nil:
			faults = append(faults, fmt.Sprintf("%q on %s: %v", source.Name, e.first.place(), err))
		case !isTaken:
			firstOf[name], placeOf[name] = e.first, len(sources)
			sources = append(sources, source)
		case earlier.in != e.first.in:
			notes = append(notes, fmt.Sprintf("%q on %s takes the place of the one on %s", source.Name, e.first.place(), earlier.place()))
			sources[placeOf[name]] = source
		case sources[placeOf[name]].Path != source.Path:
			faults = append(faults, fmt.Sprintf("%q on %s: another file has that name on %s", source.Name, e.first.place(), earlier.place()))
		}
	}
	if len(faults) > 0 {
		return nil, nil, unresolved(faults)
	} else if len(sources) == 0 {
		return nil, nil, errors.New(strings.Join(append([]string{
			"found no sources: expected a sources list, or csv-configs entries with fileLocation and fileName"}, notes...), "; "))
	}
	return sources, notes, nil
}

// findClash looks for two entries of one document, such as iso_3166_1 and iso_31661, that Spring takes for one.
func findClash(documents []*document) error {
	for _, d := range documents {
		seen := map[string]property{}
		for _, p := range d.properties {
			start, last := p.below(), len(p.path)-1
			if start == 0 || start >= last || relaxed(p.path[last]) != nameKey {
				continue
			}
			if other, found := seen[p.key]; found && other.path[other.below()] != p.path[start] && other.value != p.value {
				return fmt.Errorf("%s: %s and %s are one key to Spring; rename one", p.place(), other.path[other.below()], p.path[start])
			}
			seen[p.key] = p
		}
	}
	return nil
}

func unresolved(faults []string) error {
	const shown = 5
	if more := len(faults) - shown; more > 0 {
		faults = append(faults[:shown], fmt.Sprintf("and %d more", more))
	}
	return errors.New("cannot resolve " + strings.Join(faults, "; "))
}

// below gives the place in a property's path that follows csv-configs, or 0.
func (p property) below() int {
	return 1 + slices.IndexFunc(p.path, func(part string) bool { return relaxed(part) == listKey })
}

func (e *environment) has(path []string, key string) bool {
	_, found := e.lookUp(strings.TrimPrefix(keyOf(path)+"."+key, "."))
	return found
}

// listedEntries are all the children of csv-configs, whether or not they name a file.
func (e *environment) listedEntries() (entries []entry) {
	seen := map[string]bool{}
	for _, p := range e.properties {
		start := p.below()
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
		if key := keyOf(p.path[:end]); !seen[key] {
			seen[key], entries = true, append(entries, entry{p, key, strings.Join(p.path[start:end], ".")})
		}
	}
	return entries
}

// looseEntries have both keys, and stand anywhere else.
func (e *environment) looseEntries() (entries []entry) {
	for _, p := range e.properties {
		last := len(p.path) - 1
		if last >= 0 && relaxed(p.path[last]) == nameKey && p.below() == 0 && e.has(p.path[:last], locationKey) {
			entries = append(entries, entry{p, keyOf(p.path[:last]), strings.Join(p.path[max(0, last-1):last], "")})
		}
	}
	return entries
}

func (e *environment) source(of entry) (Source, error) {
	field := func(key string) (string, error) {
		value, _ := e.lookUp(strings.TrimPrefix(of.key+"."+key, "."))
		return e.expand(value)
	}
	folder, folderErr := field(locationKey)
	name, nameErr := field(nameKey)
	source := Source{Name: of.name}
	if of.name == "" || isIndex(of.name) {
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
	// What was pasted in with the path stays, so that it is reported when it has to be removed.
	if folder != "" && !strings.HasSuffix(folder, "/") && !strings.HasSuffix(folder, `\`) && !strings.HasPrefix(name, "/") {
		folder += "/"
	}
	source.Path = folder + name
	return source, nil
}
