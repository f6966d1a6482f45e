package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxPlaceholders = 32
	maxPathBytes    = 4 << 10
)

// spring gathers the entries of an application.yml.
type spring struct {
	// properties are the scalars by their relaxed, dotted keys.
	properties map[string]string
	// listed are the entries under csv-configs, and loose those anywhere else.
	listed, loose []entry
	hasList       bool
	visited       map[*yaml.Node]bool
}

type entry struct {
	name  string
	line  int
	pairs []pair
}

func parseSpring(documents []*yaml.Node) (sources []Source, notes []string) {
	s := spring{properties: map[string]string{}, visited: map[*yaml.Node]bool{}}
	for _, document := range documents {
		s.walk("", "", document)
	}
	entries := s.loose
	if s.hasList {
		if entries = s.listed; len(s.loose) > 0 {
			notes = append(notes, fmt.Sprintf("left out what stands outside csv-configs: %d of the entries, the first on line %d", len(s.loose), s.loose[0].line))
		}
	}
	lineOf := map[string]int{}
	for _, e := range entries {
		source, err := s.source(e)
		if line, taken := lineOf[strings.ToLower(source.Name)]; taken && err == nil {
			err = fmt.Errorf("it repeats the name on line %d", line)
		}
		if err != nil {
			notes = append(notes, fmt.Sprintf("left out %q on line %d: %v", source.Name, e.line, err))
			continue
		}
		lineOf[strings.ToLower(source.Name)], sources = e.line, append(sources, source)
	}
	return sources, notes
}

// walk visits a node that stands under key, at a dotted property.
func (s *spring) walk(property, key string, node *yaml.Node) {
	node = resolved(node)
	if _, known := s.properties[property]; node.Kind == yaml.ScalarNode && !known {
		s.properties[property] = textOf(node)
	}
	if s.visited[node] || len(property) > maxPathBytes {
		return
	}
	s.visited[node] = true
	pairs := pairsOf(node)
	switch {
	case property == "csvconfigs" || strings.HasSuffix(property, ".csvconfigs"):
		s.hasList = true
		for _, p := range childrenOf(node) {
			s.listed = append(s.listed, entry{p.key, p.value.Line, pairsOf(p.value)})
		}
		return
	case valueOf(pairs, "filelocation") != nil && valueOf(pairs, "filename") != nil:
		s.loose = append(s.loose, entry{key, node.Line, pairs})
	}
	for _, p := range childrenOf(node) {
		s.walk(strings.TrimPrefix(property+"."+relaxed(p.key), "."), p.key, p.value)
	}
}

// childrenOf gives a list's items no key.
func childrenOf(node *yaml.Node) []pair {
	children := pairsOf(node)
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			children = append(children, pair{value: resolved(item)})
		}
	}
	return children
}

func (s *spring) source(e entry) (Source, error) {
	folder, folderErr := s.expand(textOf(valueOf(e.pairs, "filelocation")))
	name, nameErr := s.expand(textOf(valueOf(e.pairs, "filename")))
	source := Source{Name: cmp.Or(strings.Trim(e.name, "[]"), textOf(valueOf(e.pairs, "name")), path.Base(name))}
	switch {
	case cmp.Or(folderErr, nameErr) != nil:
		return source, cmp.Or(folderErr, nameErr)
	case name == "":
		return source, errors.New("it has no fileName")
	case strings.HasPrefix(folder, "classpath:"):
		return source, fmt.Errorf("%s is inside the loader's own jar", folder)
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

// expand fills in ${key} and ${key:default} from the file itself. The loader's environment is not ours.
func (s *spring) expand(text string) (string, error) {
	for range maxPlaceholders {
		start := strings.LastIndex(text, "${")
		if start < 0 {
			return text, nil
		}
		inside, rest, closed := strings.Cut(text[start+2:], "}")
		key, value, hasDefault := strings.Cut(inside, ":")
		if set, ok := s.properties[relaxed(key)]; ok {
			value = set
		} else if !hasDefault || !closed {
			return "", fmt.Errorf("the file gives no value for ${%s}", key)
		}
		if text = text[:start] + value + rest; len(text) > maxPathBytes {
			break
		}
	}
	return "", errors.New("its placeholders never come to an end")
}

// quoteBuildTokens mends values such as @project.version@, which are no YAML until Maven replaces them.
func quoteBuildTokens(text []byte) []byte {
	return regexp.MustCompile(`(?m)(:[ \t]+)(@[\w.-]+@)([ \t]*\r?)$`).ReplaceAll(text, []byte(`$1"$2"$3`))
}
