package catalog

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// MaxBytes limits the size of a list's file. It leaves room for tens of thousands of sources.
	MaxBytes = 8 << 20
	// maxDepth and maxExpandedBytes limit a list with its YAML aliases expanded. Without them a small list
	// could take hours, or all the memory, to read.
	maxDepth         = 100
	maxExpandedBytes = 16 * MaxBytes
	// maxKeyParts limits the sum of the dotted parts in all of a file's Spring keys: a.b.c counts as three.
	maxKeyParts = 4_000_000
	// nodeBytes is the memory charged for each YAML node, besides its text and its parents' keys.
	nodeBytes = 32
)

var errTooDeep = fmt.Errorf("the list is nested more than %d levels deep", maxDepth)

func checkKeyParts(parts int) error {
	if parts > maxKeyParts {
		return fmt.Errorf("spelled out, the keys have more than %d parts, or one has more than %d; split the list",
			maxKeyParts, maxDepth)
	}
	return nil
}

// expandedSize is the size of a YAML node with its aliases expanded.
type expandedSize struct{ nodes, bytes, depth int64 }

// anchorSizes holds the expanded size of each YAML anchor seen so far. An anchor always comes before its aliases.
type anchorSizes map[*yaml.Node]expandedSize

func checkExpandedSize(documents []*yaml.Node) error {
	_, err := anchorSizes{}.sizeOf(&yaml.Node{Kind: yaml.SequenceNode, Content: documents})
	return err
}

func (known anchorSizes) sizeOf(node *yaml.Node) (expandedSize, error) {
	if node.Kind == yaml.AliasNode {
		e, found := known[node.Alias]
		if !found {
			return e, fmt.Errorf("line %d: an alias stands inside its own anchor", node.Line)
		}
		return e, nil
	}
	sum := expandedSize{nodes: 1, bytes: nodeBytes + int64(len(node.Value))}
	for i, child := range node.Content {
		e, err := known.sizeOf(child)
		if err != nil {
			return e, err
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			e.bytes += e.nodes * int64(len(node.Content[i-1].Value)) // A Spring property spells out every key above it.
		}
		sum = expandedSize{sum.nodes + e.nodes, sum.bytes + e.bytes, max(sum.depth, e.depth+1)}
		if sum.depth > maxDepth+1 {
			return sum, errTooDeep
		} else if sum.bytes > maxExpandedBytes {
			return sum, fmt.Errorf("with its aliases written out, the list would take more than %d MiB; split it",
				maxExpandedBytes>>20)
		}
	}
	if node.Anchor != "" {
		known[node] = sum
	}
	return sum, nil
}
