package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func statusOf(err error) storage.Status {
	if cause, ok := errors.AsType[*storage.Error](err); ok {
		return cause.Status
	}
	return ""
}

// tarOf packs entries written as "name", "name -> symbolic target" or "name => hard target". A file holds its name.
func tarOf(t *testing.T, entries ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		header := &tar.Header{Name: entry, Size: int64(len(entry))}
		for arrow, kind := range map[string]byte{" -> ": tar.TypeSymlink, " => ": tar.TypeLink} {
			if name, target, ok := strings.Cut(entry, arrow); ok {
				header = &tar.Header{Name: name, Linkname: target, Typeflag: kind}
			}
		}
		err := w.WriteHeader(header)
		if err == nil {
			_, err = io.WriteString(w, entry[:header.Size])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func extractTar(data []byte) ([]File, error) {
	var tree Tree
	for m, err := range TarMembers(bytes.NewReader(data)) {
		if err == nil {
			err = tree.Add(m)
		}
		if err != nil {
			return nil, err
		}
	}
	return tree.Files(), nil
}

func TestATreeHoldsWhatExtractionWouldGive(t *testing.T) {
	for name, c := range map[string]struct {
		entries []string
		want    string
	}{
		"the archive's order":     {[]string{"./b", "/a"}, "b#0 a#1"},
		"no hidden files":         {[]string{".git/x", "__MACOSX/._a", "a"}, "a#2"},
		"the last of one name":    {[]string{"a", "b", "a"}, "b#1 a#2(replaces 1)"},
		"a file named twice":      {[]string{"a", "a => a"}, "a#0"},
		"a hard link":             {[]string{"b", "a => b"}, "b#0[a]"},
		"a link before its file":  {[]string{"a -> d/b", "d/b"}, "d/b#1[a]"},
		"a link through a folder": {[]string{".store/b", "d/e -> ../.store"}, "d/e/b#0"},
		"a link that leads out":   {[]string{"a -> ../b", "b -> /b"}, "a#0:missing b#1:missing"},
		"a loop":                  {[]string{"a -> a"}, "a#0:unreadable"},
	} {
		files, err := extractTar(tarOf(t, c.entries...))
		var got []string
		for _, f := range files {
			text := fmt.Sprint(f.Name, "#", f.Index)
			if f.Replaced > 0 {
				text += fmt.Sprintf("(replaces %d)", f.Replaced)
			}
			if f.Aliases != nil {
				text += fmt.Sprint(f.Aliases)
			}
			if f.Err != nil {
				text += ":" + string(statusOf(f.Err))
			}
			got = append(got, text)
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestATarIsWholeOnlyWithItsEndMarker(t *testing.T) {
	whole := tarOf(t, "a")
	for name, c := range map[string]struct {
		data  []byte
		files int
		want  storage.Status
	}{
		"two joined":          {slices.Concat(whole, make([]byte, 10<<10), tarOf(t, "b")), 2, ""},
		"cut after a member":  {whole[:2*tarBlockBytes], 0, storage.StatusCutOff},
		"more NULs than pads": {slices.Concat(whole, make([]byte, MaxTarPadding)), 0, storage.StatusCutOff},
		"followed by non-tars": {
			slices.Concat(whole, bytes.Repeat([]byte("x"), tarBlockBytes)), 0, storage.StatusMalformed,
		},
	} {
		files, err := extractTar(c.data)
		if Sniff(c.data) != Tar || len(files) != c.files || statusOf(err) != c.want {
			t.Errorf("%s: got %d files, %v; want %d and the status %q", name, len(files), err, c.files, c.want)
		}
	}
}

func zipOf(t *testing.T, name, content string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, err := w.CreateHeader(&zip.FileHeader{Name: name})
	if err == nil {
		_, err = io.WriteString(member, content)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot write the zip:", err)
	}
	return out.Bytes()
}

func readOnlyMember(data []byte) (name, content string, err error) {
	members, err := ZipMembers(bytes.NewReader(data), int64(len(data)), Resources{})
	if err != nil {
		return "", "", err
	}
	r, err := members[0].Open(Resources{})
	if err != nil {
		return "", "", err
	}
	text, err := io.ReadAll(r)
	return members[0].Name, string(text), err
}

func TestZipNamesBecomeUTF8WithSlashes(t *testing.T) {
	for stored, want := range map[string]string{
		`in\a.csv`:     "in/a.csv",
		"gr\x94\xe1e":  "größe",
		"\x95\\.csv":   "ò%5C.csv",
		"/in/../砂.csv": "砂.csv",
	} {
		name, content, err := readOnlyMember(zipOf(t, stored, "sand"))
		if name != want || content != "sand" || err != nil {
			t.Errorf("%q: got %q with %q, %v; want %q", stored, name, content, err, want)
		}
	}
}

func TestAZipThatIsNotOneWholeArchiveSaysWhy(t *testing.T) {
	whole := zipOf(t, "a", "sand")
	nested := zipOf(t, "inner.zip", string(whole))
	for name, c := range map[string]struct {
		data []byte
		want storage.Status
	}{
		"cut in its end record":  {whole[:len(whole)-1], storage.StatusCutOff},
		"cut after an inner zip": {nested[:bytes.Index(nested, whole)+len(whole)], storage.StatusCutOff},
		"two joined":             {slices.Concat(whole, whole), storage.StatusUnsupported},
		"a changed byte":         {bytes.Replace(whole, []byte("sand"), []byte("band"), 1), storage.StatusMalformed},
	} {
		if _, _, err := readOnlyMember(c.data); Sniff(c.data) != Zip || statusOf(err) != c.want {
			t.Errorf("%s: got %v, want the status %q", name, err, c.want)
		}
	}
}

func TestEachPartOfASplitZipNamesItsMainPart(t *testing.T) {
	for path, want := range map[string]string{
		"x.zip": "x.zip", "x.z01": "x.zip", "X.Z100": "X.ZIP", "x.zip.002": "x.zip.001",
		"x.z1": "", "x.z00": "", "x.csv.001": "", "x.zip.02": "",
	} {
		name, ok := parseZipPartName(path)
		if ok != (want != "") || ok && name.main != want {
			t.Errorf("%s: got %q, %v; want %q", path, name.main, ok, want)
		}
	}
}
