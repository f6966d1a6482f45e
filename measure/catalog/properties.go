package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	maxPlaceholders = 64
	maxPathBytes    = 4 << 10
)

// property is a Spring configuration value under its full dotted key, however the file nests it.
type property struct {
	// path has the parts of the key as they are spelled, and key is their relaxed form.
	path       []string
	key, value string
	document   *document
	line       int
}

func (p property) location() string {
	return strings.TrimSpace(fmt.Sprintf("%s line %d", p.document.file, p.line))
}

// document is one section of a Spring configuration file. Lines of dashes separate the sections.
type document struct {
	// file is the path of a profile's file or an import, and "" for the file that the user named.
	file       string
	properties []property
	// keyParts is shared by a file's documents, and counts the parts of their keys towards maxKeyParts.
	keyParts     *int
	cachedValues *environment
}

// values is what the document says by itself.
func (d *document) values() *environment {
	if d.cachedValues == nil {
		d.cachedValues = overlay([]*document{d})
	}
	return d.cachedValues
}

func keyOf(path []string) string { return relaxedKey(strings.Join(path, ".")) }

// splitKey splits a Spring key at its dots. Text in brackets is one part, even if it has dots.
func splitKey(key string) (path []string) {
	for key != "" {
		end := strings.IndexAny(key[1:], ".[") + 1
		if key[0] == '[' {
			end = strings.IndexByte(key, ']') + 1
		}
		end = cmp.Or(end, len(key))
		part := key[:end]
		if !isIndex(part) {
			part = strings.Trim(part, "[]")
		}
		path = append(path, part)
		key = strings.TrimPrefix(key[end:], ".")
	}
	return path
}

// isIndex reports whether a part of a key is a list index, such as [0].
func isIndex(part string) bool {
	number, opens := strings.CutPrefix(part, "[")
	return opens && number != "]" && strings.TrimLeft(number, "0123456789") == "]"
}

func (d *document) add(path []string, value string, line int) {
	*d.keyParts += len(path)
	if len(path) > maxDepth {
		*d.keyParts += maxKeyParts
	}
	if *d.keyParts > maxKeyParts {
		return
	}
	d.properties = append(d.properties, property{slices.Clone(path), keyOf(path), value, d, line})
}

// flatten adds a property for each scalar below a YAML node, whose key is path.
func (d *document) flatten(path []string, node *yaml.Node) {
	node = resolveAlias(node)
	if len(node.Content) == 0 {
		d.add(path, scalarText(node), node.Line)
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			d.flatten(append(path, "["+strconv.Itoa(i)+"]"), item)
		}
	}
	// A mapping's own key hides one that it merges in.
	seen := map[string]bool{}
	for _, p := range mapEntries(node) {
		if !p.isMerged || !seen[relaxedKey(p.key)] {
			d.flatten(append(path, splitKey(p.key)...), p.value)
		}
		seen[relaxedKey(p.key)] = true
	}
}

func flattenEach(file string, nodes []*yaml.Node) ([]*document, error) {
	documents, parts := make([]*document, len(nodes)), 0
	for i, node := range nodes {
		documents[i] = &document{file: file, keyParts: &parts}
		documents[i].flatten(nil, node)
	}
	return documents, checkKeyParts(parts)
}

// readDocuments parses a .properties file or a YAML file, by its extension.
func readDocuments(file string, data []byte) ([]*document, error) {
	if filepath.Ext(file) == ".properties" {
		return parseProperties(file, data)
	}
	nodes, err := decodeYAML(data)
	if err != nil {
		return nil, err
	}
	return flattenEach(file, nodes)
}

// parseProperties reads Java's key=value format, in which #--- separates the documents.
func parseProperties(file string, data []byte) ([]*document, error) {
	text, err := DecodeText(data)
	if err != nil {
		return nil, err
	}
	parts := 0
	documents := []*document{{file: file, keyParts: &parts}}
	pair := regexp.MustCompile(`^((?:\\.|[^\\=:\s])+)\s*[=:]?\s*(.*)$`)
	escape := regexp.MustCompile(`\\u[0-9a-fA-F]{4}|\\.`)
	unescape := func(text string) string {
		return escape.ReplaceAllStringFunc(text, func(escaped string) string {
			plain, _ := strconv.Unquote(`"` + escaped + `"`)
			return cmp.Or(plain, escaped[1:])
		})
	}
	var joined strings.Builder
	for i, line := range strings.Split(string(text)+"\n", "\n") {
		line = strings.TrimSpace(line)
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		isComment := joined.Len() == 0 && strings.IndexAny(line, "#!") == 0
		switch {
		case isComment && line[1:] == "---":
			documents = append(documents, &document{file: file, keyParts: &parts})
		case isComment:
		case backslashes%2 == 1:
			joined.WriteString(line[:len(line)-1])
		default:
			m := pair.FindStringSubmatch(joined.String() + line)
			if m != nil {
				documents[len(documents)-1].add(splitKey(unescape(m[1])), unescape(m[2]), i+1)
			}
			joined.Reset()
		}
	}
	return documents, checkKeyParts(parts)
}

// environment holds the merged properties of one or more Spring documents, indexed by relaxed key.
type environment struct {
	// properties are in the order of their first mention, each with its last value.
	properties []property
	indexOf    map[string]int
}

// merge is overlay with a shortcut: a single document reuses its cached index.
func merge(documents []*document) *environment {
	if len(documents) == 1 {
		return documents[0].values()
	}
	return overlay(documents)
}

// overlay lets a later document override an earlier one: key by key in a map, but as a whole in a list.
func overlay(documents []*document) *environment {
	listOf := func(p property) string {
		i := slices.IndexFunc(p.path, isIndex)
		if i >= 0 {
			return keyOf(p.path[:i])
		}
		return p.key
	}
	var size int
	for _, d := range documents {
		size += len(d.properties)
	}
	setBy, isList := make(map[string]*document, size), make(map[string]bool, size)
	for _, d := range documents {
		for _, p := range d.properties {
			list := listOf(p)
			setBy[list], isList[list] = d, list != p.key
		}
	}
	e := &environment{make([]property, 0, size), make(map[string]int, size)}
	for _, d := range documents {
		for _, p := range d.properties {
			if setBy[listOf(p)] != d && (listOf(p) != p.key || isList[p.key]) {
				continue
			}
			if i, known := e.indexOf[p.key]; known {
				p.path = e.properties[i].path
				e.properties[i] = p
			} else {
				e.indexOf[p.key] = len(e.properties)
				e.properties = append(e.properties, p)
			}
		}
	}
	return e
}

func (e *environment) lookUp(key string) (value string, found bool) {
	i, found := e.indexOf[key]
	if !found {
		return "", false
	}
	return e.properties[i].value, true
}

// rawList returns the value of key and of key[0], key[1] and so on, with placeholders unexpanded.
func (e *environment) rawList(key string) (rawList []string) {
	value, _ := e.lookUp(key)
	if value != "" {
		rawList = append(rawList, value)
	}
	for i := 0; ; i++ {
		value, found := e.lookUp(key + ".[" + strconv.Itoa(i) + "]")
		if !found {
			return rawList
		}
		rawList = append(rawList, value)
	}
}

// list returns the items of a list or of a comma-separated value, with placeholders filled in from values.
func (e *environment) list(key string, values *environment) (list []string, err error) {
	for _, item := range e.rawList(key) {
		item, err = values.expand(item)
		if err != nil {
			return nil, err
		}
		for part := range strings.SplitSeq(item, ",") {
			part = strings.TrimSpace(part)
			if part != "" {
				list = append(list, part)
			}
		}
	}
	return list, nil
}

// expand fills in ${key} and ${key:default} from the properties. It ignores environment variables, since the
// Spring loader runs with different ones.
func (e *environment) expand(text string) (string, error) {
	budget := maxPlaceholders
	text, err := e.expandWithin(text, &budget)
	token := unfilledToken().FindString(text)
	if err == nil && token != "" {
		err = fmt.Errorf("%s is filled in only when the loader is built or run", token)
	}
	return text, err
}

func (e *environment) expandWithin(text string, budget *int) (string, error) {
	before, rest, found := strings.Cut(text, "${")
	if !found {
		return text, nil
	}
	*budget--
	if *budget < 0 || len(text) > maxPathBytes {
		return "", errors.New("its placeholders never come to an end")
	}
	inside, after, closed := cutOutsideBraces(rest, '}')
	if !closed {
		return "", fmt.Errorf("${%s is never closed", rest)
	}
	key, fallback, hasDefault := cutOutsideBraces(inside, ':')
	key, err := e.expandWithin(key, budget)
	if err != nil {
		return "", err
	}
	value, isSet := e.lookUp(keyOf(splitKey(key)))
	if !isSet && !hasDefault {
		return "", fmt.Errorf("the file gives no value for ${%s}", key)
	} else if !isSet {
		value = fallback
	}
	value, err = e.expandWithin(value, budget)
	after, afterErr := e.expandWithin(after, budget)
	return before + value + after, cmp.Or(err, afterErr)
}

func cutOutsideBraces(text string, mark byte) (before, after string, found bool) {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == mark && depth == 0:
			return text[:i], text[i+1:], true
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return text, "", false
}

// unfilledToken matches Maven's @property@ and Spring's #{expression}.
var unfilledToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[\w.-]+@|#\{.*\}`) })

// quoteBuildTokens quotes values such as @project.version@, which are invalid YAML until Maven replaces them.
func quoteBuildTokens(text []byte) []byte {
	if !bytes.Contains(text, []byte("@")) {
		return text
	}
	return regexp.MustCompile(`(?m)((?::|^[ \t]*-)[ \t]+)(@[\w.-]+@[^\s"\\]*)([ \t]*(?:#.*|\r?))$`).ReplaceAll(text, []byte(`$1"$2"$3`))
}
