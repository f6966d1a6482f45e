package packed

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// This file applies the folder formats to the folders inside an archive.

// folders has the folders of an archive that are of a folder format, by their paths with a final slash.
type folders map[string]*dumpFolder

type dumpFolder struct {
	*format.Contents
	// filesOf is how many files each table has.
	filesOf map[string]int
}

// describeFolders reads through open, which takes the path of a member.
func describeFolders(ctx context.Context, in *format.Input, files []archive.File, open func(name string) (io.ReadCloser, error)) folders {
	sizes := map[string]map[string]int64{}
	for _, file := range files {
		prefix, name := path.Split(file.Name)
		if !format.MayBeInFolder(name) {
			continue
		}
		if sizes[prefix] == nil {
			sizes[prefix] = map[string]int64{}
		}
		sizes[prefix][name] = file.SizeBytes
	}
	found := folders{}
	for prefix := range sizes {
		f := format.Folder{Sizes: sizes[prefix], DDL: in.DDL, Open: func(name string) (io.ReadCloser, error) { return open(prefix + name) }}
		contents := f.Describe(ctx)
		if contents == nil {
			continue
		}
		found[prefix] = &dumpFolder{contents, map[string]int{}}
		for _, piece := range contents.Pieces {
			found[prefix].filesOf[piece.Table]++
		}
	}
	return found
}

// describeMembers is describeFolders for members that can be read in any order, which open does.
func describeMembers(ctx context.Context, in *format.Input, members []archive.Member, files []archive.File,
	open func(archive.Member, archive.Resources) (io.Reader, error),
) folders {
	indexes := sync.OnceValue(func() map[string]int {
		indexes := map[string]int{}
		for i, m := range members {
			indexes[m.Name] = i
		}
		for _, file := range files {
			indexes[file.Name] = file.Index
		}
		return indexes
	})
	// The reads take turns, since the archive's reader and its memory are for one goroutine.
	var turn sync.Mutex
	return describeFolders(ctx, in, files, func(name string) (io.ReadCloser, error) {
		i, isThere := indexes()[name]
		if !isThere || members[i].Open == nil {
			return nil, format.ErrPieceMissing
		}
		turn.Lock()
		resources := in.Resources(ctx)
		r := memberReader{endScope: resources.Memory.Scope(), turn: &turn}
		var err error
		r.Reader, err = open(members[i], resources)
		if err != nil {
			return nil, cmp.Or(err, r.Close())
		}
		return r, nil
	})
}

type memberReader struct {
	io.Reader
	endScope func()
	turn     *sync.Mutex
}

func (r memberReader) Close() error {
	r.endScope()
	r.turn.Unlock()
	return nil
}

// placement is what a member is to its folder. The zero value is that of an ordinary member.
type placement struct {
	piece format.Piece
	// member is the name of a piece's table within the archive.
	member string
	// isLeftOut is set for a piece that has no rows to read.
	isLeftOut bool
}

// place names a table's only file by the table. Each of several keeps its own name too.
func (f folders) place(name string) placement {
	prefix, base := path.Split(name)
	folder := f[prefix]
	if folder == nil || folder.Piece(base).Dump == "" {
		return placement{}
	}
	p := placement{piece: folder.Piece(base), member: name}
	p.isLeftOut = p.piece.Table == "" || folder.Err != nil
	switch {
	case p.piece.Table == "":
	case folder.filesOf[p.piece.Table] == 1:
		p.member = prefix + p.piece.Table
	default:
		p.member = name + "/" + p.piece.Table
	}
	return p
}

// apply makes the input of a member that of its piece, if it is one.
func (p placement) apply(outer, member *format.Input) {
	if p.piece.Dump != "" {
		member.Piece, member.Member = p.piece, outer.MemberPath(p.member)
	}
}

// withFaults takes what came of each of the archive's files. It adds the findings of each folder, and the failures of
// the pieces that are missing or cannot be used.
func (f folders) withFaults(in *format.Input, files []archive.File, walked []walkedMember) []walkedMember {
	indexes := f.pieces(files)
	for _, prefix := range slices.Sorted(maps.Keys(indexes)) {
		folder, names := f[prefix], slices.Sorted(maps.Keys(indexes[prefix]))
		failure := func(name string, err error) walkedMember {
			return walkedMember{results: []format.Result{format.Failure(in.MemberPath(f.place(prefix+name).member), err, 0)}}
		}
		missing, repeated := folder.Faults(names)
		findings := folder.Findings
		for _, name := range names {
			m, piece := &walked[indexes[prefix][name]], folder.Piece(name)
			switch {
			case folder.Err != nil && piece.Table != "":
				*m = failure(name, folder.Err)
			case repeated[name] != nil:
				*m = failure(name, repeated[name])
			case len(m.results) > 0 && hasWeight(m.results[0]):
				m.results[0].Findings, findings = slices.Concat(m.results[0].Findings, findings), nil
				piece.Describe(&m.results[0].Format)
			}
		}
		switch {
		case folder.Err == nil:
			for _, name := range missing {
				err := format.ErrPieceMissing
				if f.place(prefix+name).member == prefix+folder.Piece(name).Table {
					err = storage.Errorf(storage.StatusMissing, "its file %s %v", name, err)
				}
				walked = append(walked, failure(name, err))
			}
		case !slices.ContainsFunc(names, func(name string) bool { return folder.Piece(name).Table != "" }):
			walked = append(walked, walkedMember{results: []format.Result{format.Failure(in.MemberPath(prefix+folder.ErrFile), folder.Err, 0)}})
		}
	}
	return walked
}

// complete is withFaults for members that have been weighed, whose records can be checked too.
func (f folders) complete(in *format.Input, files []archive.File, walked []walkedMember) []walkedMember {
	walked = f.withFaults(in, files, walked)
	for prefix, indexes := range f.pieces(files) {
		results := map[string][]format.Result{}
		for name, i := range indexes {
			results[name] = walked[i].results
		}
		f[prefix].Complete(results)
	}
	return walked
}

// pieces gives the index of each file that is a piece, by its folder and its name.
func (f folders) pieces(files []archive.File) map[string]map[string]int {
	indexes := map[string]map[string]int{}
	for i, file := range files {
		if f.place(file.Name).piece.Dump == "" {
			continue
		}
		prefix, name := path.Split(file.Name)
		if indexes[prefix] == nil {
			indexes[prefix] = map[string]int{}
		}
		indexes[prefix][name] = i
	}
	return indexes
}
