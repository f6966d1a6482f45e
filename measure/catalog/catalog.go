// Package catalog reads and writes lists of sources in YAML. It knows Weighbridge's native format, and the
// csv-configs in the application.yml of a Spring Boot loader.
package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// Source is one source as a YAML list describes it.
type Source struct {
	Name, Path, Group string
	Newest, Watch     bool
	Format            dialect.Settings
	Landing           landing.Policy
	Expect            feed.Expect
	// Cleared lists the keys that the list sets to their default value, as in "watch: false".
	Cleared []string
}

// NameKey is equal for names of sources, or of groups, that count as the same: those that differ only in the case of ASCII letters.
func NameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Options say where [Load] finds a list.
type Options struct {
	Path string
	// ReadFile reads the list and, for a Spring list, the files of its profiles and imports.
	ReadFile func(path string) ([]byte, error)
	// Profiles, if set, override spring.profiles.active.
	Profiles []string
}

// Load is [Parse] for a list in a file.
func Load(opts Options) (sources []Source, notes []string, err error) {
	data, err := opts.ReadFile(opts.Path)
	if err != nil {
		return nil, nil, err
	}
	sources, notes, err = parse(data, opts)
	if err != nil {
		err = fmt.Errorf("%s: %w", opts.Path, err)
	}
	return sources, notes, err
}

// Parse reads a native or a Spring list. The notes tell the user which parts were skipped, and why.
func Parse(data []byte) (sources []Source, notes []string, err error) { return parse(data, Options{}) }

func parse(data []byte, opts Options) (sources []Source, notes []string, err error) {
	var documents []*document
	if filepath.Ext(opts.Path) == ".properties" {
		documents, err = parseProperties("", data)
	} else {
		var nodes []*yaml.Node
		nodes, err = decodeYAML(data)
		if err != nil {
			return nil, nil, err
		}
		notes = noteOtherKinds(nodes)
		if len(nodes) > 0 && isNative(nodes[0]) {
			sources, err = parseNative(slices.DeleteFunc(nodes, func(n *yaml.Node) bool { return !isNative(n) }))
			return sources, notes, err
		}
		documents, err = flattenEach("", nodes)
	}
	if err != nil {
		return nil, nil, err
	}
	sources, springNotes, err := parseSpring(documents, opts)
	return sources, append(notes, springNotes...), err
}

// noteOtherKinds names each native document in a Spring list, and each other document in a native list.
func noteOtherKinds(documents []*yaml.Node) (notes []string) {
	for _, document := range documents {
		if document.Tag != "!!null" && isNative(document) != isNative(documents[0]) {
			notes = append(notes, fmt.Sprintf(
				"left out the document on line %d, which is another kind of list than the first; give it by itself", document.Line))
		}
	}
	return notes
}

// DecodeText returns a list as UTF-8, following its byte order mark if it has one.
func DecodeText(data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the list is larger than %d MiB", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}

func decodeYAML(data []byte) ([]*yaml.Node, error) {
	text, err := DecodeText(data)
	if err != nil {
		return nil, err
	}
	documents, err := decodeDocuments(text)
	if err != nil {
		// A bare @token@ is invalid YAML. Quoting a valid list would alter text that only looks like one.
		return decodeDocuments(quoteBuildTokens(text))
	}
	return documents, nil
}

func decodeDocuments(text []byte) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, checkExpandedSize(documents)
		} else if err != nil {
			return nil, fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents = append(documents, document.Content...)
	}
}

// mapEntry is a key of a YAML mapping, with its value.
type mapEntry struct {
	key   string
	value *yaml.Node
	// isMerged is set if the entry comes from a << merge key.
	isMerged bool
}

// mapEntries lists a mapping's direct entries, then those merged in with <<. Other kinds of node have no entries.
func mapEntries(node *yaml.Node) []mapEntry {
	var entries []mapEntry
	seen := map[*yaml.Node]bool{}
	for pending := []*yaml.Node{node}; len(pending) > 0; pending = pending[1:] {
		mapping := resolveAlias(pending[0])
		if mapping.Kind != yaml.MappingNode || seen[mapping] {
			continue
		}
		seen[mapping] = true
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			key, value := mapping.Content[i].Value, resolveAlias(mapping.Content[i+1])
			switch {
			case key != "<<":
				entries = append(entries, mapEntry{key, value, mapping != resolveAlias(node)})
			case value.Kind == yaml.SequenceNode:
				pending = append(pending, value.Content...)
			default:
				pending = append(pending, value)
			}
		}
	}
	return entries
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// relaxedKey normalises a key as Spring's relaxed binding does, so that fileName, file-name and FILE_NAME are equal.
func relaxedKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// scalarText is the text of a YAML scalar. It is "" for null, a mapping or a sequence.
func scalarText(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

// findValue returns the value of the first entry whose relaxed key is key, or nil.
func findValue(entries []mapEntry, key string) *yaml.Node {
	for _, p := range entries {
		if relaxedKey(p.key) == key {
			return p.value
		}
	}
	return nil
}
