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

// maxFiles limits the profile files and imports that one Spring list may pull in.
const maxFiles = 100

// configLoader gathers the documents that Spring Boot would apply, from the lowest precedence to the highest.
type configLoader struct {
	Options
	// isActive is nil until the profiles are chosen.
	isActive map[string]bool
	// files caches the documents of each file that was read, by path.
	files   map[string][]*document
	skipped []string
	imports int
	notes   []string
}

// activeDocuments chooses the active profiles and returns the documents that apply under them.
// The argument holds the documents of the list's own file.
func (l *configLoader) activeDocuments(root []*document) ([]*document, error) {
	l.files = map[string][]*document{filepath.Clean(l.Path): root}
	// Only documents that apply under every profile may name the active profiles.
	common, err := l.documentsFor(nil)
	if err != nil {
		return nil, err
	}
	commonValues := merge(common)
	profiles, err := l.chooseProfiles(common, commonValues)
	if err != nil {
		return nil, err
	}
	// Before Spring Boot 2.4, a profile's documents could include further profiles, so repeat until none is added.
	for range maxFiles {
		l.isActive = map[string]bool{}
		l.skipped, l.notes = nil, nil
		for _, profile := range profiles {
			l.isActive[profile] = true
		}
		documents, err := l.documentsFor(profiles)
		if err != nil {
			return nil, err
		}
		included, err := listInEach(documents, "spring.profiles.include")
		more := withGroups(slices.Concat(profiles, included), commonValues)
		if err != nil || len(more) == len(profiles) {
			l.noteProfiles(profiles)
			return documents, err
		}
		profiles = more
	}
	return nil, fmt.Errorf("profiles include one another more than %d deep", maxFiles)
}

func (l *configLoader) noteProfiles(profiles []string) {
	if l.ReadFile == nil && !slices.Equal(profiles, []string{"default"}) {
		l.notes = append(l.notes, fmt.Sprintf(
			"the profiles are %s; if they have files of their own, add those after a line of ---", strings.Join(profiles, ", ")))
	}
	if len(l.skipped) > 0 {
		l.notes = append(l.notes, fmt.Sprintf("passed over the documents for %s, since the profiles are %s",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(l.skipped))), "; "), strings.Join(profiles, ", ")))
	}
}

func listInEach(documents []*document, key string) (all []string, err error) {
	var values *environment
	for _, d := range documents {
		if values == nil && d.values().rawList(key) != nil {
			values = merge(documents)
		}
		list, err := d.values().list(key, values)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		all = append(all, list...)
	}
	return all, nil
}

func (l *configLoader) chooseProfiles(common []*document, values *environment) ([]string, error) {
	active := l.Profiles
	profiles, err := listInEach(common, "spring.profiles.include")
	if len(active) == 0 && err == nil {
		active, err = values.list("spring.profiles.active", values)
		if err != nil && !l.hasProfiles() {
			err = nil // Nothing depends on the profile, so it need not be known.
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
func (l *configLoader) hasProfiles() bool {
	if l.ReadFile == nil {
		return len(l.skipped) > 0
	}
	profileFiles, _ := filepath.Glob(strings.TrimSuffix(l.Path, filepath.Ext(l.Path)) + "-*")
	return len(l.skipped)+len(profileFiles) > 0
}

// withGroups adds the members of each Spring profile group after the group, and drops duplicates.
func withGroups(profiles []string, values *environment) (all []string) {
	seen := map[string]bool{}
	var add func(profiles []string)
	add = func(profiles []string) {
		for _, profile := range profiles {
			if !seen[profile] {
				seen[profile] = true
				all = append(all, profile)
				members, _ := values.list("spring.profiles.group."+relaxedKey(profile), values)
				add(members)
			}
		}
	}
	add(profiles)
	return all
}

// documentsFor returns the active documents of application.yml and then of each application-PROFILE.yml.
// A profile's file may also end in .yaml or .properties.
func (l *configLoader) documentsFor(profiles []string) (documents []*document, err error) {
	root := filepath.Clean(l.Path)
	stem := strings.TrimSuffix(root, filepath.Ext(root))
	paths := []string{root}
	if l.ReadFile != nil {
		if filepath.Ext(root) != ".properties" {
			paths = append(paths, stem+".properties")
		}
		for _, profile := range profiles {
			paths = append(paths, stem+"-"+profile+".yaml", stem+"-"+profile+".yml", stem+"-"+profile+".properties")
		}
	}
	visited := map[string]bool{}
	l.imports = 0
	for _, path := range paths {
		documents, err = l.applyFile(documents, path, true, visited)
		if err != nil {
			return nil, err
		}
	}
	for _, profile := range l.Profiles {
		if l.isActive != nil && !l.isKnownProfile(profile, stem, documents) {
			return nil, fmt.Errorf("no document, file or group is for the profile %q", profile)
		}
	}
	return documents, nil
}

// isKnownProfile reports whether any file or property mentions a profile, so that a mistyped name is an error.
func (l *configLoader) isKnownProfile(profile, stem string, documents []*document) bool {
	for path, read := range l.files {
		if strings.HasPrefix(path, stem+"-"+profile+".") && read != nil {
			return true
		}
	}
	return profile == "default" || slices.ContainsFunc(slices.Concat(documents, l.files[filepath.Clean(l.Path)]), func(d *document) bool {
		return slices.ContainsFunc(d.properties, func(p property) bool {
			isAboutProfiles := strings.HasPrefix(p.key, "spring.") && strings.Contains(p.key, "profile")
			return isAboutProfiles &&
				(slices.Contains(p.path, profile) || slices.Contains(profileTokens().FindAllString(p.value, -1), profile))
		})
	})
}

// applyFile appends a file's active documents, each followed by the documents that it imports.
func (l *configLoader) applyFile(documents []*document, path string, isOptional bool, visited map[string]bool) ([]*document, error) {
	if visited[path] {
		return documents, nil
	}
	visited[path] = true
	read, err := l.read(path)
	if isOptional && errors.Is(err, fs.ErrNotExist) {
		return documents, nil
	} else if err != nil {
		return nil, err
	}
	for _, d := range read {
		own := d.values()
		active, err := l.isActiveDocument(own)
		if err != nil {
			return nil, err
		}
		if !active {
			continue
		}
		documents = append(documents, d)
		documents, err = l.applyImports(documents, own, filepath.Dir(path), visited)
		if err != nil {
			return nil, fmt.Errorf("spring.config.import: %w", err)
		}
	}
	return documents, nil
}

func (l *configLoader) applyImports(documents []*document, own *environment, folder string, visited map[string]bool) ([]*document, error) {
	const key = "spring.config.import"
	for _, item := range own.rawList(key) {
		l.imports++
		if l.imports > maxFiles {
			return nil, fmt.Errorf("there are more than %d imports", maxFiles)
		}
		expanded, err := merge(documents).expand(item)
		if err != nil && !strings.HasPrefix(item, "optional:") {
			return nil, err
		} else if err != nil {
			expanded = item
		}
		for location := range strings.SplitSeq(expanded, ",") {
			documents, err = l.applyImport(documents, strings.TrimSpace(location), folder, visited)
			if err != nil {
				return nil, err
			}
		}
	}
	return documents, nil
}

func (l *configLoader) applyImport(documents []*document, location, folder string, visited map[string]bool) ([]*document, error) {
	name, isOptional := strings.CutPrefix(location, "optional:")
	name, _, _ = strings.Cut(name, "[") // Spring allows a hint such as [.yaml] after the name.
	path, isURL := strings.CutPrefix(name, "file:")
	if inJar, found := strings.CutPrefix(name, "classpath:"); found {
		path = filepath.Join(filepath.Dir(l.Path), inJar)
	} else if !isURL && !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	isFile := !strings.Contains(path[len(filepath.VolumeName(path)):], ":") && !strings.Contains(name, "${")
	switch {
	case isFile && l.ReadFile != nil:
		return l.applyFile(documents, filepath.Clean(path), isOptional, visited)
	case isFile && !isOptional:
		return nil, fmt.Errorf("%s is not at hand; add its text after a line of ---, and remove the import", location)
	default:
		// The import is a configuration server, depends on environment variables, or is optional and was not uploaded.
		l.notes = append(l.notes, "did not read the import "+location)
		return documents, nil
	}
}

func (l *configLoader) read(path string) ([]*document, error) {
	if documents, known := l.files[path]; known {
		return documents, nil
	} else if len(l.files) == maxFiles {
		return nil, fmt.Errorf("the list leads to more than %d files", maxFiles)
	}
	data, err := l.ReadFile(path)
	if err != nil {
		return nil, err
	}
	documents, err := readDocuments(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.files[path] = documents
	return documents, nil
}

// isActiveDocument reports whether a document's activation properties match the active profiles.
func (l *configLoader) isActiveDocument(own *environment) (bool, error) {
	platform, _ := own.lookUp("spring.config.activate.oncloudplatform")
	if platform != "" && !strings.EqualFold(platform, "none") {
		l.skipped = append(l.skipped, platform)
		return false, nil
	}
	expressions, err := own.list("spring.config.activate.onprofile", own)
	legacy, legacyErr := own.list("spring.profiles", own)
	expressions = append(expressions, legacy...)
	if err := cmp.Or(err, legacyErr); err != nil || len(expressions) == 0 {
		return true, err
	}
	for _, expression := range expressions {
		holds, err := matchesProfiles(expression, l.isActive)
		if err != nil || holds && l.isActive != nil {
			return holds, err
		}
	}
	l.skipped = append(l.skipped, strings.Join(expressions, ", "))
	return false, nil
}
