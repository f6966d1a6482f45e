package emit

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// source is how the script gets at a table's text.
type source struct {
	// path is absolute, so the script can run in any folder.
	path      string
	sizeBytes int64
	// unpacker is the program that decompresses the file or extracts member, or "".
	unpacker, member string
	// iconv names the encoding if the text must be converted, and encoding is the one that COPY then gets.
	iconv, encoding string
}

// Names in which unzip sees no pattern or option, and that it spells as the archive does.
var plainMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w ./=+,()-]*$`) })

// newSource refuses what the script's tools cannot read, with what to do about it.
func newSource(o *weight.Outcome) (source, error) {
	f := o.Format
	s := source{sizeBytes: o.Identity.SizeBytes}
	switch {
	case o.File() == measure.StdinPath:
		return s, errors.New("standard input cannot be read again; save it as a file")
	case storage.IsURL(o.Path):
		return s, errors.New("the script reads only local files; download it")
	case f.Dump != "":
		return s, fmt.Errorf("it is part of a %s dump; restore that with its own tool", f.Dump)
	case f.Kind == dialect.Text:
		return s, errors.New("it is plain text; if it is one column, give --kind delimited")
	case f.Kind != dialect.Delimited && f.Kind != dialect.CopyText:
		return s, fmt.Errorf("COPY cannot read its format, %s; export it as CSV", f.Kind)
	case slices.Contains([]string{"gzip", "zstd", "bzip2", "xz", "lz4"}, f.Packing):
		s.unpacker = f.Packing
	case f.Packing == "zip":
		if hasFinding(o, "replaced_member") || !plainMember().MatchString(o.Member) {
			return s, errors.New("unzip cannot be relied on to pick it by its name; unpack the archive")
		}
		s.unpacker, s.member = "unzip", o.Member
	case f.Packing != "":
		return s, fmt.Errorf("it is packed with %s; unpack it", f.Packing)
	}

	var isKnown bool
	s.encoding, isKnown = copyEncoding(f.Encoding)
	switch {
	case s.unpacker != "" && s.encoding != "UTF8":
		return s, fmt.Errorf("it is both packed and in %s; unpack it", f.Encoding)
	case f.Encoding == "utf-16le" || f.Encoding == "utf-16be":
		s.iconv, s.encoding = strings.ToUpper(f.Encoding), "UTF8"
	case !isKnown:
		return s, fmt.Errorf("it is in %s; convert it to UTF-8", f.Encoding)
	}
	var err error
	s.path, err = absolute(o.File())
	return s, err
}

// absolute does not clean the path, since that would take a ".." back over a link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	folder, err := filepath.Abs(".")
	return folder + string(filepath.Separator) + path, err
}
