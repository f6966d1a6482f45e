package catalog

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// MaxBytes is room for tens of thousands of sources.
	MaxBytes = 8 << 20
	// maxDepth and maxExpandedBytes hold with every alias written out. Without them a small list
	// could take hours, or all the memory, to read.
	maxDepth         = 100
	maxExpandedBytes = 16 * MaxBytes
	// maxKeyParts bounds the parts of all of a file's Spring keys, each spelled out from the top.
	maxKeyParts = 4_000_000
	// nodeBytes is what a value costs besides its text and the keys above it.
	nodeBytes = 32
)

var errTooDeep = fmt.Errorf("the list is nested more than %d levels deep", maxDepth)

func checkKeyParts(parts int) error {
	if parts > maxKeyParts {
		return fmt.Errorf("spelled out, the keys have more than %d parts, or one has more than %d; split the list", maxKeyParts, maxDepth)
	}
	return nil
}

// extent is the size of a node with its aliases written out.
type extent struct{ nodes, bytes, depth int64 }

// extents holds those of the anchors seen so far. In YAML an anchor comes before its aliases.
type extents map[*yaml.Node]extent

func checkExtent(documents []*yaml.Node) error {
	_, err := extents{}.of(&yaml.Node{Kind: yaml.SequenceNode, Content: documents})
	return err
}

func (known extents) of(node *yaml.Node) (extent, error) {
	if node.Kind == yaml.AliasNode {
		e, ended := known[node.Alias]
		if !ended {
			return e, fmt.Errorf("line %d: an alias stands inside its own anchor", node.Line)
		}
		return e, nil
	}
	sum := extent{nodes: 1, bytes: nodeBytes + int64(len(node.Value))}
	for i, child := range node.Content {
		e, err := known.of(child)
		if err != nil {
			return e, err
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			e.bytes += e.nodes * int64(len(node.Content[i-1].Value)) // A Spring property spells out every key above it.
		}
		sum = extent{sum.nodes + e.nodes, sum.bytes + e.bytes, max(sum.depth, e.depth+1)}
		if sum.depth > maxDepth+1 {
			return sum, errTooDeep
		} else if sum.bytes > maxExpandedBytes {
			return sum, fmt.Errorf("with its aliases written out, the list would take more than %d MiB; split it", maxExpandedBytes>>20)
		}
	}
	if node.Anchor != "" {
		known[node] = sum
	}
	return sum, nil
}
