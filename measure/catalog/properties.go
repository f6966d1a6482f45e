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

// property is a value as Spring sees it: under one dotted key, however the file nests it.
type property struct {
	// path has the parts of the key as they are spelled, and key is their relaxed form.
	path       []string
	key, value string
	in         *document
	line       int
}

func (p property) place() string {
	return strings.TrimSpace(fmt.Sprintf("%s line %d", p.in.file, p.line))
}

// document is a part of a file, between two lines of dashes.
type document struct {
	// file is "" for the list itself.
	file       string
	properties []property
	// parts counts those of the keys in all the documents of the file.
	parts *int
	// merged is the result of alone, once that was asked for.
	merged *environment
}

// alone is what the document says by itself.
func (d *document) alone() *environment {
	if d.merged == nil {
		d.merged = overlay([]*document{d})
	}
	return d.merged
}

func keyOf(path []string) string { return relaxed(strings.Join(path, ".")) }

// splitKey parts a key at its dots, other than those in brackets, which make a part of their own.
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
		path, key = append(path, part), strings.TrimPrefix(key[end:], ".")
	}
	return path
}

// isIndex is true of the [0] in list[0].
func isIndex(part string) bool {
	number, opens := strings.CutPrefix(part, "[")
	return opens && number != "]" && strings.TrimLeft(number, "0123456789") == "]"
}

func (d *document) add(path []string, value string, line int) {
	*d.parts += len(path)
	if len(path) > maxDepth {
		*d.parts += maxKeyParts
	}
	if *d.parts > maxKeyParts {
		return
	}
	d.properties = append(d.properties, property{slices.Clone(path), keyOf(path), value, d, line})
}

// flatten adds the values in a node that stands at path.
func (d *document) flatten(path []string, node *yaml.Node) {
	node = resolved(node)
	if len(node.Content) == 0 {
		d.add(path, textOf(node), node.Line)
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			d.flatten(append(path, "["+strconv.Itoa(i)+"]"), item)
		}
	}
	// A mapping's own key hides one that it merges in.
	seen := map[string]bool{}
	for _, p := range pairsOf(node) {
		if !p.isMerged || !seen[relaxed(p.key)] {
			d.flatten(append(path, splitKey(p.key)...), p.value)
		}
		seen[relaxed(p.key)] = true
	}
}

func flattenEach(file string, nodes []*yaml.Node) ([]*document, error) {
	documents, parts := make([]*document, len(nodes)), 0
	for i, node := range nodes {
		documents[i] = &document{file: file, parts: &parts}
		documents[i].flatten(nil, node)
	}
	return documents, checkKeyParts(parts)
}

// readDocuments goes by the file's extension.
func readDocuments(file string, data []byte) ([]*document, error) {
	if filepath.Ext(file) == ".properties" {
		return parseProperties(file, data)
	}
	nodes, err := decode(data)
	if err != nil {
		return nil, err
	}
	return flattenEach(file, nodes)
}

// parseProperties reads Java's key=value format, in which #--- parts the documents.
func parseProperties(file string, data []byte) ([]*document, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	parts := 0
	documents := []*document{{file: file, parts: &parts}}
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
		switch isComment := joined.Len() == 0 && strings.IndexAny(line, "#!") == 0; {
		case isComment && line[1:] == "---":
			documents = append(documents, &document{file: file, parts: &parts})
		case isComment:
		case backslashes%2 == 1:
			joined.WriteString(line[:len(line)-1])
		default:
			if m := pair.FindStringSubmatch(joined.String() + line); m != nil {
				documents[len(documents)-1].add(splitKey(unescape(m[1])), unescape(m[2]), i+1)
			}
			joined.Reset()
		}
	}
	return documents, checkKeyParts(parts)
}

// environment is what some documents say together.
type environment struct {
	// properties are in the order of their first mention, each with its last value.
	properties []property
	placeOf    map[string]int
}

// merge spares a list of one document from being indexed again for each question about its profiles.
func merge(documents []*document) *environment {
	if len(documents) == 1 {
		return documents[0].alone()
	}
	return overlay(documents)
}

// overlay lets a later document override an earlier one: key by key in a map, but as a whole in a list.
func overlay(documents []*document) *environment {
	listOf := func(p property) string {
		if i := slices.IndexFunc(p.path, isIndex); i >= 0 {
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
			if i, known := e.placeOf[p.key]; known {
				p.path = e.properties[i].path
				e.properties[i] = p
			} else {
				e.placeOf[p.key], e.properties = len(e.properties), append(e.properties, p)
			}
		}
	}
	return e
}

func (e *environment) lookUp(key string) (value string, found bool) {
	i, found := e.placeOf[key]
	if !found {
		return "", false
	}
	return e.properties[i].value, true
}

// items lists a value with commas or a list, with their placeholders as they are.
func (e *environment) items(key string) (items []string) {
	if value, _ := e.lookUp(key); value != "" {
		items = append(items, value)
	}
	for i := 0; ; i++ {
		value, found := e.lookUp(key + ".[" + strconv.Itoa(i) + "]")
		if !found {
			return items
		}
		items = append(items, value)
	}
}

// list is items, with the placeholders filled in from values.
func (e *environment) list(key string, values *environment) (list []string, err error) {
	for _, item := range e.items(key) {
		if item, err = values.expand(item); err != nil {
			return nil, err
		}
		for part := range strings.SplitSeq(item, ",") {
			if part = strings.TrimSpace(part); part != "" {
				list = append(list, part)
			}
		}
	}
	return list, nil
}

// expand fills in ${key} and ${key:default} from the files. The loader's own environment is not ours.
func (e *environment) expand(text string) (string, error) {
	budget := maxPlaceholders
	text, err := e.expandWithin(text, &budget)
	if token := unfilledToken().FindString(text); err == nil && token != "" {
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

// quoteBuildTokens mends values such as @project.version@, which are no YAML until Maven replaces them.
func quoteBuildTokens(text []byte) []byte {
	if !bytes.Contains(text, []byte("@")) {
		return text
	}
	return regexp.MustCompile(`(?m)((?::|^[ \t]*-)[ \t]+)(@[\w.-]+@[^\s"\\]*)([ \t]*(?:#.*|\r?))$`).ReplaceAll(text, []byte(`$1"$2"$3`))
}
