// Package xlsx streams the sheets of a workbook as comma-separated text, so that the rules for
// titles, headers and footers are the same as for any table. Line n of the text is the sheet's row n.
// Long values are cut short and dates stay numbers, unless the workbook is opened for its values.
package xlsx

import (
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// maxIndexBytes bounds the parts that are decoded whole: the list of sheets and the
	// relationships. Real ones take kilobytes.
	maxIndexBytes = 64 << 20
	maxSheets     = 10_000
)

// Workbook is an open workbook. Its sheets may be read at the same time.
type Workbook struct {
	Sheets  []Sheet
	strings sharedStrings
	// dates is nil unless the workbook was opened for its values.
	dates *dateStyles
}

// Sheet is a worksheet and the part of the zip that holds it.
type Sheet struct {
	Name   string
	Hidden bool
	Part   archive.Member
}

// parts finds the files inside a workbook's zip by their partName.
type parts struct {
	members   map[string]archive.Member
	resources archive.Resources
	// wantsValues is as in [Open].
	wantsValues bool
}

// partName normalises the name of a part, since letter case, percent escapes and the kind of slash do not matter.
func partName(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
}

// Open reads a workbook's list of sheets and its shared strings from the members of a zip. It returns nil if the zip
// is not an office document, and an error if it is a document other than an XLSX workbook. wantsValues has
// the sheets give whole values, with the _x000A_ of the format for each control character.
func Open(members []archive.Member, resources archive.Resources, wantsValues bool) (*Workbook, error) {
	p := parts{members: map[string]archive.Member{}, resources: resources, wantsValues: wantsValues}
	for _, m := range members {
		p.members[partName(m.Name)] = m
	}
	if p.has("mimetype") && p.has("content.xml") {
		return nil, notXLSX("an OpenDocument file")
	}
	if !p.has("[content_types].xml") || !p.has("_rels/.rels") {
		return nil, nil
	}
	top, err := p.relationships("")
	if err != nil {
		return nil, err
	}
	main := top.first("officeDocument")
	if main == "" || path.Ext(main) == ".bin" {
		return nil, errOtherDocument
	}
	return p.workbook(main)
}

var errOtherDocument = notXLSX("an Office document, but no XLSX workbook")

func notXLSX(what string) error {
	return storage.Errorf(storage.StatusUnsupported, "is %s; save it as XLSX or CSV", what)
}

func damaged(format string, args ...any) error {
	return storage.Errorf(storage.StatusMalformed, "the workbook is damaged: "+format, args...)
}

func (p parts) has(name string) bool {
	_, ok := p.members[name]
	return ok
}

func (p parts) workbook(name string) (*Workbook, error) {
	var listed struct {
		XMLName    xml.Name
		Properties struct {
			From1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := p.decode(name, &listed); err != nil {
		return nil, err
	}
	// The main part may have any name, so only its root element shows that it is a workbook.
	if listed.XMLName.Local != "workbook" {
		return nil, errOtherDocument
	}
	if len(listed.Sheets) > maxSheets {
		return nil, storage.Errorf(storage.StatusTooLarge, "has more than 10,000 sheets")
	}
	related, err := p.relationships(name)
	if err != nil {
		return nil, err
	}

	w := &Workbook{strings: sharedStrings{keepsAll: p.wantsValues}}
	for _, sheet := range listed.Sheets {
		r, known := related[sheet.ID]
		if known && r.kind != "worksheet" {
			continue // a chart, a dialog or macros
		}
		if !p.has(r.target) {
			return nil, damaged("the sheet %q is missing", sheet.Name)
		}
		w.Sheets = append(w.Sheets, Sheet{sheet.Name, sheet.State != "" && sheet.State != "visible", p.members[r.target]})
	}
	if table, ok := p.members[related.first("sharedStrings")]; ok {
		err = w.strings.read(table, p.resources)
	}
	if err != nil || !p.wantsValues {
		return w, err
	}
	w.dates = &dateStyles{from1904: listed.Properties.From1904 == "1" || listed.Properties.From1904 == "true"}
	if p.has(related.first("styles")) {
		err = w.dates.read(p, related.first("styles"))
	}
	return w, err
}

type relationship struct{ kind, target string }

// relationships maps the IDs by which one part refers to others to those parts' kinds and names.
type relationships map[string]relationship

func (all relationships) first(kind string) string {
	for _, r := range all {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}

func (p parts) relationships(of string) (relationships, error) {
	var listed struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(of)
	if err := p.decode(folder+"_rels/"+name+".rels", &listed); err != nil {
		return nil, err
	}
	all := relationships{}
	for _, r := range listed.All {
		target, absolute := strings.CutPrefix(partName(r.Target), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		all[r.ID] = relationship{path.Base(r.Type), target}
	}
	return all, nil
}

func (p parts) decode(name string, into any) error {
	part, ok := p.members[name]
	if !ok {
		return damaged("%s is missing", name)
	}
	if part.SizeBytes > maxIndexBytes {
		return storage.Errorf(storage.StatusTooLarge, "the workbook's %s is larger than %d MiB", name, maxIndexBytes>>20)
	}
	r, err := part.Open(p.resources)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(asUTF8(r))
	decoder.CharsetReader = declaredCharset
	if err = decoder.Decode(into); err == nil {
		_, err = io.Copy(io.Discard, r) // reading to the end verifies the zip's checksum
	}
	_, named := errors.AsType[*storage.Error](err)
	if err != nil && !named {
		return damaged("%s: %v", name, err)
	}
	return err
}
