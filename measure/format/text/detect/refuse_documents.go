package detect

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// This file recognises pointer files, XML, HTML and MIME, whatever the file is called.

// refusePointer catches the stub that a checkout or a synced folder holds in place of a file.
func refusePointer(text []byte) error {
	line, rest := cutLine(text)
	switch {
	case hasPrefix(line, "version http") && startsLine(rest, "oid "):
		return unsupported("a Git LFS pointer", "fetch the data with git lfs pull")
	case len(rest) == 0 && hasPrefix(bytes.TrimPrefix(bytes.TrimLeft(line, "./"), []byte("git/")), "annex/objects/"):
		return unsupported("a git-annex pointer", "fetch the data with git annex get")
	case len(rest) > 0 && contains(text[:min(len(text), quickBytes)], " path: ") &&
		(startsLine(text, "outs:\n") || startsLine(text, "outs:\r")):
		return unsupported("a DVC pointer", "fetch the data with dvc pull")
	case hasPrefix(line, "#$# git-fat "), hasPrefix(line, "# xet version "):
		return unsupported("a pointer to data that is kept outside Git", "fetch the data")
	case string(line) == "[InternetShortcut]", string(line) == "XSym", hasPrefix(line, "!<symlink>"):
		return unsupported("a link to another file", "weigh the file that it points to")
	}
	return nil
}

func refuseMarkup(text []byte, whole bool, settings *dialect.Overrides) error {
	if !hasPrefix(text, "<") {
		return nil
	}
	lines := filledLines(text, maxSampleRows)
	declared := hasPrefixFold(text, "<?xml") || hasPrefixFold(text, "<!doctype") || hasPrefixFold(text, "<html")
	if holdsMarkupCells(lines) || !declared && (settings.Kind.IsSet || !isFragment(text, lines, whole)) {
		return nil
	}
	return unsupported("an XML or HTML document", countLines)
}

// isFragment says whether text with no prolog is markup, and not column names in angle brackets or
// a table below a few tags.
func isFragment(text []byte, lines [][]byte, whole bool) bool {
	if tagName(text) == nil && !hasPrefix(text, "<!--") && !hasPrefix(text, "<?") ||
		!contains(text, "</") && !contains(text, "/>") {
		return false
	}
	tagged := 0
	for _, line := range lines {
		if line[0] == '<' || line[len(line)-1] == '>' {
			tagged++
		}
	}
	endsInTag := whole && bytes.HasSuffix(bytes.TrimRight(text, whiteSpace), []byte(">"))
	return 3*tagged > len(lines) || endsInTag && !hasPrefixFold(text, "<pre>")
}

// tagName is the name of the element that text opens, or nil. An address, as in <http://a>, has none.
func tagName(text []byte) []byte {
	end := bytes.IndexAny(text, whiteSpace+"/>")
	if end < 2 || text[0] != '<' || !isLetter(text[1]) && text[1] != '_' && text[1] < utf8.RuneSelf ||
		text[end] == '/' && !hasPrefix(text[end:], "/>") {
		return nil
	}
	return text[1:end]
}

// holdsMarkupCells says whether lines that start with markup are table rows: they share a delimiter, or each is one
// whole element of the same name.
func holdsMarkupCells(lines [][]byte) bool {
	first := lines[:min(len(lines), 5)]
	if len(first) == 1 {
		return shareDelimiter([][]byte{afterLast(first[0], '>')})
	}
	if shareDelimiter(first) {
		return true
	}
	start, _, _ := bytes.Cut(first[0], []byte(" "))
	start, _, _ = bytes.Cut(start, []byte(">"))
	end := first[0][bytes.LastIndexByte(first[0], '/')+1:]
	differs := func(line []byte) bool {
		return !bytes.HasPrefix(line, start) || !bytes.HasSuffix(line, slices.Concat([]byte("/"), end))
	}
	return len(first) > 2 && string(end) != "tr>" && !slices.ContainsFunc(first, differs)
}

// refuseMIME catches mail, web archives, the body of a form's upload, and a response saved with its headers.
func refuseMIME(text []byte) error {
	first, rest := cutLine(text)
	isPart := hasPrefix(first, "--")
	switch {
	case hasPrefix(first, "HTTP/") && contains(first, " ") && headerName(rest) != nil:
		return unsupported("an HTTP response with its headers", "save only its body, or set skip to the lines above that")
	case isPart, hasPrefix(first, "From "):
		text = rest
	}
	for headerName(text) != nil {
		name := string(bytes.ToLower(headerName(text)))
		var line []byte
		line, text = cutLine(text)
		if name == "mime-version" || name == "message-id" || name == "content-transfer-encoding" ||
			isPart && name == "content-disposition" || name == "content-type" && (isPart || contains(line, "multipart/")) {
			return unsupported("a MIME message, such as an email or a web archive",
				"save the table that it holds as a file")
		}
		for hasPrefix(text, " ") || hasPrefix(text, "\t") {
			_, text = cutLine(text)
		}
	}
	return nil
}

// headerName is the name in a line such as "Content-Type: text/csv" at the start of text, or nil.
func headerName(text []byte) []byte {
	for i, b := range text {
		if b == ':' && i > 0 && isLetter(text[0]) {
			return text[:i]
		}
		if !isLetter(b) && !isDigit(b) && b != '-' && b != '_' {
			break
		}
	}
	return nil
}
