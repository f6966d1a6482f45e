// Package catalog reads and writes lists of sources in YAML: our own, and those in the
// application.yml of a Spring loader.
package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// Source is an entry of a list.
type Source struct {
	Name, Path, Group string
	Newest, Watch     bool
	Format            dialect.Settings
	Landing           landing.Policy
}

// Options say where [Load] finds a list.
type Options struct {
	Path string
	// ReadFile reads the list, and for one of Spring's also its profiles' files and its imports.
	ReadFile func(path string) ([]byte, error)
	// Profiles take the place of spring.profiles.active.
	Profiles []string
}

// Load is [Parse] for a list in a file.
func Load(opts Options) (sources []Source, notes []string, err error) {
	data, err := opts.ReadFile(opts.Path)
	if err != nil {
		return nil, nil, err
	}
	if sources, notes, err = parse(data, opts); err != nil {
		err = fmt.Errorf("%s: %w", opts.Path, err)
	}
	return sources, notes, err
}

// Parse reads either kind of list. The notes say what it passed over, and why.
func Parse(data []byte) (sources []Source, notes []string, err error) { return parse(data, Options{}) }

func parse(data []byte, opts Options) (sources []Source, notes []string, err error) {
	var own []*document
	if filepath.Ext(opts.Path) == ".properties" {
		own, err = parseProperties("", data)
	} else {
		var nodes []*yaml.Node
		if nodes, err = decode(data); err != nil {
			return nil, nil, err
		}
		if len(nodes) > 0 && isOwn(nodes[0]) {
			sources, err = parseOwn(nodes)
			return sources, nil, err
		}
		own, err = flattenEach("", nodes)
	}
	if err != nil {
		return nil, nil, err
	}
	return parseSpring(own, opts)
}

func decodeText(data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the list is larger than %d MiB", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}

func decode(data []byte) (documents []*yaml.Node, err error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(quoteBuildTokens(text))); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, checkExtent(documents)
		} else if err != nil {
			return nil, fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents = append(documents, document.Content...)
	}
}

// pair is a key and its value.
type pair struct {
	key   string
	value *yaml.Node
	// isMerged is set if it comes from a << key.
	isMerged bool
}

// pairsOf lists a mapping's own pairs, and then those that it merges in. Anything else has none.
func pairsOf(node *yaml.Node) []pair {
	var pairs []pair
	seen := map[*yaml.Node]bool{}
	for pending := []*yaml.Node{node}; len(pending) > 0; pending = pending[1:] {
		mapping := resolved(pending[0])
		if mapping.Kind != yaml.MappingNode || seen[mapping] {
			continue
		}
		seen[mapping] = true
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			switch key, value := mapping.Content[i].Value, resolved(mapping.Content[i+1]); {
			case key != "<<":
				pairs = append(pairs, pair{key, value, mapping != resolved(node)})
			case value.Kind == yaml.SequenceNode:
				pending = append(pending, value.Content...)
			default:
				pending = append(pending, value)
			}
		}
	}
	return pairs
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// relaxed makes one word of fileName, file-name and FILE_NAME.
func relaxed(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// textOf is a scalar's text, and "" for null or anything else.
func textOf(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

// valueOf is nil if no pair has the relaxed key.
func valueOf(pairs []pair, key string) *yaml.Node {
	for _, p := range pairs {
		if relaxed(p.key) == key {
			return p.value
		}
	}
	return nil
}
