package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// maxFiles bounds the files that one list leads to.
const maxFiles = 100

// application gathers the documents that Spring Boot would apply, from the weakest to the strongest.
type application struct {
	Options
	// isActive is nil until the profiles are chosen.
	isActive map[string]bool
	// files has those that were read, each with the documents of its imports after their own.
	files      map[string][]*document
	passedOver []string
	imports    int
	notes      []string
}

// documents takes those of the list itself.
func (a *application) documents(own []*document) ([]*document, error) {
	a.files = map[string][]*document{filepath.Clean(a.Path): own}
	// The profiles come from what holds under all of them.
	common, err := a.applied(nil)
	if err != nil {
		return nil, err
	}
	commonValues := merge(common)
	profiles, err := a.chooseProfiles(common, commonValues)
	if err != nil {
		return nil, err
	}
	// Before Spring Boot 2.4, a profile's own documents could include more.
	for range maxFiles {
		a.isActive, a.passedOver, a.notes = map[string]bool{}, nil, nil
		for _, profile := range profiles {
			a.isActive[profile] = true
		}
		documents, err := a.applied(profiles)
		if err != nil {
			return nil, err
		}
		included, err := listInEach(documents, "spring.profiles.include")
		more := withGroups(slices.Concat(profiles, included), commonValues)
		if err != nil || len(more) == len(profiles) {
			a.noteProfiles(profiles)
			return documents, err
		}
		profiles = more
	}
	return nil, fmt.Errorf("profiles include one another more than %d deep", maxFiles)
}

func (a *application) noteProfiles(profiles []string) {
	if a.ReadFile == nil && !slices.Equal(profiles, []string{"default"}) {
		a.notes = append(a.notes, fmt.Sprintf("the profiles are %s; if they have files of their own, add those after a line of ---", strings.Join(profiles, ", ")))
	}
	if len(a.passedOver) > 0 {
		a.notes = append(a.notes, fmt.Sprintf("passed over the documents for %s, since the profiles are %s",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(a.passedOver))), "; "), strings.Join(profiles, ", ")))
	}
}

func listInEach(documents []*document, key string) (all []string, err error) {
	var values *environment
	for _, d := range documents {
		if values == nil && d.alone().items(key) != nil {
			values = merge(documents)
		}
		list, err := d.alone().list(key, values)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		all = append(all, list...)
	}
	return all, nil
}

func (a *application) chooseProfiles(common []*document, values *environment) ([]string, error) {
	active := a.Profiles
	profiles, err := listInEach(common, "spring.profiles.include")
	if len(active) == 0 && err == nil {
		if active, err = values.list("spring.profiles.active", values); err != nil && !a.hasProfiles() {
			err = nil // Whichever it is, it changes nothing.
		}
	}
	profiles = append(profiles, active...)
	if len(profiles) == 0 && err == nil {
		profiles, err = values.list("spring.profiles.default", values)
	}
	if err != nil {
		return nil, fmt.Errorf("the active profile is unknown: %w; name it in spring.profiles.active, or with --spring-profile", err)
	}
	if len(profiles) == 0 {
		profiles = []string{"default"}
	}
	return withGroups(profiles, values), nil
}

// hasProfiles reports whether any document or file is for some profiles only.
func (a *application) hasProfiles() bool {
	if a.ReadFile == nil {
		return len(a.passedOver) > 0
	}
	beside, _ := filepath.Glob(strings.TrimSuffix(a.Path, filepath.Ext(a.Path)) + "-*")
	return len(a.passedOver)+len(beside) > 0
}

// withGroups puts the members of a group after it, and names each profile once.
func withGroups(profiles []string, values *environment) (all []string) {
	seen := map[string]bool{}
	var add func(profiles []string)
	add = func(profiles []string) {
		for _, profile := range profiles {
			if !seen[profile] {
				seen[profile], all = true, append(all, profile)
				members, _ := values.list("spring.profiles.group."+relaxed(profile), values)
				add(members)
			}
		}
	}
	add(profiles)
	return all
}

// applied reads application.yml and then application-PROFILE.yml, each with its namesakes in other formats.
func (a *application) applied(profiles []string) (documents []*document, err error) {
	own := filepath.Clean(a.Path)
	stem := strings.TrimSuffix(own, filepath.Ext(own))
	paths := []string{own}
	if a.ReadFile != nil {
		if filepath.Ext(own) != ".properties" {
			paths = append(paths, stem+".properties")
		}
		for _, profile := range profiles {
			paths = append(paths, stem+"-"+profile+".yaml", stem+"-"+profile+".yml", stem+"-"+profile+".properties")
		}
	}
	visited := map[string]bool{}
	a.imports = 0
	for _, path := range paths {
		if documents, err = a.apply(documents, path, true, visited); err != nil {
			return nil, err
		}
	}
	for _, profile := range a.Profiles {
		if a.isActive != nil && !a.isKnown(profile, stem, documents) {
			return nil, fmt.Errorf("no document, file or group is for the profile %q", profile)
		}
	}
	return documents, nil
}

// isKnown keeps a mistyped profile from giving the sources of none.
func (a *application) isKnown(profile, stem string, documents []*document) bool {
	for path, read := range a.files {
		if strings.HasPrefix(path, stem+"-"+profile+".") && read != nil {
			return true
		}
	}
	return profile == "default" || slices.ContainsFunc(slices.Concat(documents, a.files[filepath.Clean(a.Path)]), func(d *document) bool {
		return slices.ContainsFunc(d.properties, func(p property) bool {
			isAboutProfiles := strings.HasPrefix(p.key, "spring.") && strings.Contains(p.key, "profile")
			return isAboutProfiles && (slices.Contains(p.path, profile) || slices.Contains(profileWords().FindAllString(p.value, -1), profile))
		})
	})
}

// apply adds the documents of a file that are active, each followed by what it imports.
func (a *application) apply(documents []*document, path string, isOptional bool, visited map[string]bool) ([]*document, error) {
	if visited[path] {
		return documents, nil
	}
	visited[path] = true
	read, err := a.read(path)
	if isOptional && errors.Is(err, fs.ErrNotExist) {
		return documents, nil
	} else if err != nil {
		return nil, err
	}
	for _, d := range read {
		own := d.alone()
		if active, err := a.activates(own); err != nil {
			return nil, err
		} else if !active {
			continue
		}
		documents = append(documents, d)
		if documents, err = a.applyImports(documents, own, filepath.Dir(path), visited); err != nil {
			return nil, fmt.Errorf("spring.config.import: %w", err)
		}
	}
	return documents, nil
}

func (a *application) applyImports(documents []*document, own *environment, folder string, visited map[string]bool) ([]*document, error) {
	const key = "spring.config.import"
	for _, item := range own.items(key) {
		a.imports++
		if a.imports > maxFiles {
			return nil, fmt.Errorf("there are more than %d imports", maxFiles)
		}
		expanded, err := merge(documents).expand(item)
		if err != nil && !strings.HasPrefix(item, "optional:") {
			return nil, err
		} else if err != nil {
			expanded = item
		}
		for location := range strings.SplitSeq(expanded, ",") {
			if documents, err = a.applyImport(documents, strings.TrimSpace(location), folder, visited); err != nil {
				return nil, err
			}
		}
	}
	return documents, nil
}

func (a *application) applyImport(documents []*document, location, folder string, visited map[string]bool) ([]*document, error) {
	name, isOptional := strings.CutPrefix(location, "optional:")
	name, _, _ = strings.Cut(name, "[") // A hint of its format may follow.
	path, isURL := strings.CutPrefix(name, "file:")
	if inJar, found := strings.CutPrefix(name, "classpath:"); found {
		path = filepath.Join(filepath.Dir(a.Path), inJar)
	} else if !isURL && !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	isFile := !strings.Contains(path[len(filepath.VolumeName(path)):], ":") && !strings.Contains(name, "${")
	switch {
	case isFile && a.ReadFile != nil:
		return a.apply(documents, filepath.Clean(path), isOptional, visited)
	case isFile && !isOptional:
		return nil, fmt.Errorf("%s is not at hand; add its text after a line of ---, and remove the import", location)
	default:
		// Like the loader's environment, a configuration server is not ours.
		a.notes = append(a.notes, "did not read the import "+location)
		return documents, nil
	}
}

func (a *application) read(path string) ([]*document, error) {
	if documents, known := a.files[path]; known {
		return documents, nil
	} else if len(a.files) == maxFiles {
		return nil, fmt.Errorf("the list leads to more than %d files", maxFiles)
	}
	data, err := a.ReadFile(path)
	if err != nil {
		return nil, err
	}
	documents, err := readDocuments(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	a.files[path] = documents
	return documents, nil
}

// activates judges a document by its own properties.
func (a *application) activates(own *environment) (bool, error) {
	if platform, _ := own.lookUp("spring.config.activate.oncloudplatform"); platform != "" && !strings.EqualFold(platform, "none") {
		a.passedOver = append(a.passedOver, platform)
		return false, nil
	}
	expressions, err := own.list("spring.config.activate.onprofile", own)
	older, olderErr := own.list("spring.profiles", own)
	expressions = append(expressions, older...)
	if err := cmp.Or(err, olderErr); err != nil || len(expressions) == 0 {
		return true, err
	}
	for _, expression := range expressions {
		if holds, err := evaluate(expression, a.isActive); err != nil || holds && a.isActive != nil {
			return holds, err
		}
	}
	a.passedOver = append(a.passedOver, strings.Join(expressions, ", "))
	return false, nil
}
