package archive

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

const (
	// Each file and folder of a tree counts as nodeBytes plus its path's length, so maxTreeBytes
	// allows about a million.
	nodeBytes    = 200
	maxTreeBytes = 256 << 20
	// maxLinkDepth is how many symbolic links one path may pass through, as on Linux.
	maxLinkDepth = 40
)

var (
	errTreeTooLarge = storage.Errorf(storage.StatusTooLarge,
		"lists too many files and folders; unpack it and weigh the folder")
	errSpecialFile = storage.Errorf(storage.StatusNotRegular,
		"is a pipe or a device, whose content the archive does not hold")
	errLinkLoop = storage.Errorf(storage.StatusUnreadable, "is a loop of symbolic links")
)

func errNoTarget(target string) error {
	return storage.Errorf(storage.StatusMissing,
		"is a link to %s, which the archive does not hold; pack it again with tar -h or without zip -y", target)
}

// Tree is the folder that extracting an archive would give: a later member replaces an earlier one
// of the same name, and links lead to other members. Its zero value is empty.
type Tree struct {
	root      node
	usedBytes int64
}

// node is a file or a folder of a Tree.
type node struct {
	parent   *node
	children map[string]*node
	// file is nil for a folder. Hard links share one treeFile.
	file *treeFile
	// replaced is how many earlier members had this name.
	replaced int
}

// treeFile is a regular file, a symbolic link, or something that cannot be read.
type treeFile struct {
	name           string
	index          int
	sizeBytes      int64
	symbolicTarget string
	err            error
}

// File is a data file of a Tree.
type File struct {
	Name string
	// Index is the index of the member that holds the file's content. If no member does, Err says why.
	Index     int
	SizeBytes int64
	Err       error
	// Aliases are the names of the links that lead to this file.
	Aliases []string
	// Replaced is how many earlier members had the same name, and would be overwritten on extraction.
	Replaced int
}

// Add puts a member into the tree. Members must be added in the order of the archive.
func (t *Tree) Add(m Member) error {
	file := &treeFile{name: m.Name, index: m.Index, sizeBytes: m.SizeBytes, symbolicTarget: m.symbolicTarget}
	switch {
	case m.hardTarget != "":
		target := t.root.descend(m.hardTarget)
		if target == nil || target.file == nil {
			file.err = errNoTarget(m.hardTarget)
		} else {
			file = target.file
		}
	case m.Open == nil && m.symbolicTarget == "":
		file.err = errSpecialFile
	}
	t.usedBytes += int64(len(m.symbolicTarget) + len(m.hardTarget))

	at, pathBytes := &t.root, 0
	for name := range strings.SplitSeq(m.Name, "/") {
		pathBytes += len(name) + 1
		if at.children == nil {
			at.children = map[string]*node{}
		}
		if at.children[name] == nil {
			at.children[name] = &node{parent: at}
			t.usedBytes += nodeBytes + int64(pathBytes)
		}
		if t.usedBytes > maxTreeBytes {
			return errTreeTooLarge
		}
		at = at.children[name]
	}
	// A file that is named to tar twice is stored the second time as a link to itself.
	if at.file != nil && at.file != file {
		at.replaced++
	}
	at.file = file
	return nil
}

func (n *node) descend(path string) *node {
	for name := range strings.SplitSeq(path, "/") {
		n = n.children[name]
		if n == nil {
			return nil
		}
	}
	return n
}

// follow resolves n through any symbolic links. Each link on the way uses up one of linksLeft.
func (n *node) follow(linksLeft *int) (*node, error) {
	if n.file == nil || n.file.symbolicTarget == "" {
		return n, nil
	}
	*linksLeft--
	if *linksLeft < 0 {
		return nil, errLinkLoop
	}
	target := n.file.symbolicTarget
	if path.IsAbs(target) {
		return nil, errNoTarget(target)
	}
	at := n.parent
	for name := range strings.SplitSeq(target, "/") {
		switch name {
		case "", ".":
			continue
		case "..":
			at = at.parent
		default:
			at = at.children[name]
		}
		if at == nil {
			return nil, errNoTarget(target)
		}
		var err error
		at, err = at.follow(linksLeft)
		if err != nil {
			return nil, err
		}
	}
	return at, nil
}

// Files lists the data files that the extracted folder would hold, in the order of the archive. A file that several
// names lead to is listed once.
func (t *Tree) Files() []File {
	w := treeWalk{found: map[*treeFile]*File{}, entered: map[*node]bool{}}
	w.walk(&t.root, "")
	// Links are visited last, so that a file is listed under its own name where it has one.
	for len(w.links) > 0 {
		link := w.links[0]
		w.links = w.links[1:]
		target, err := link.node.follow(new(maxLinkDepth))
		if err != nil {
			target = &node{file: &treeFile{index: link.node.file.index, err: err}}
		}
		w.visit(target, link.name, link.node.replaced)
	}
	files := make([]File, 0, len(w.found))
	for _, file := range w.found {
		files = append(files, *file)
	}
	slices.SortFunc(files, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Name, b.Name))
	})
	return t.refuseLakehouses(files)
}

type treeWalk struct {
	found   map[*treeFile]*File
	entered map[*node]bool
	links   []namedLink
}

type namedLink struct {
	name string
	node *node
}

// walk visits a folder's children. prefix is the folder's path with a final slash.
func (w *treeWalk) walk(folder *node, prefix string) {
	w.entered[folder] = true
	for _, name := range slices.Sorted(maps.Keys(folder.children)) {
		child := folder.children[name]
		w.visit(child, prefix+name, child.replaced)
	}
}

// visit lists a node. An archive can have a file and a folder of one name; both are listed, so that neither is lost.
func (w *treeWalk) visit(n *node, name string, replaced int) {
	if n.children != nil && !w.entered[n] && filename.IsData(name+"/file") {
		w.walk(n, name+"/")
	}
	known := w.found[n.file]
	switch {
	case n.file == nil:
	case n.file.symbolicTarget != "":
		w.links = append(w.links, namedLink{name, n})
	case !filename.IsData(name):
	case known == nil:
		w.found[n.file] = &File{Name: name, Index: n.file.index, SizeBytes: n.file.sizeBytes,
			Err: n.file.err, Replaced: replaced}
	default:
		if name == n.file.name {
			name, known.Name = known.Name, name
		}
		known.Aliases = append(known.Aliases, name)
		known.Replaced += replaced
	}
}
