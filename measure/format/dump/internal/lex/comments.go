package lex

import "bytes"

const byteOrderMark = "\xef\xbb\xbf"

// StartStatement skips to where the next statement starts, which may be a comment that MySQL runs.
func (l *Lexer) StartStatement() {
	if l.kind == 0 {
		l.skipBlanks(true)
	}
}

func (l *Lexer) skipBlanks(isBetweenStatements bool) {
	for rest := l.Fill(maxKeywordBytes); len(rest) > 0; rest = l.Fill(maxKeywordBytes) {
		switch b := rest[0]; {
		case b == '\n' || b == '\r':
			l.StartsLine = true
			l.Advance(1)
		case b == ' ' || b == '\t' || b == '\f' || b == '\v' || b == 0x1A:
			l.Advance(1)
		case b == byteOrderMark[0] && hasPrefix(rest, byteOrderMark):
			l.Advance(len(byteOrderMark))
		case b != '-' && b != '#' && b != '/' && b != '*', !l.skipComment(rest, isBetweenStatements):
			return
		}
	}
	if l.inVersioned && l.Unclosed == "" {
		l.Unclosed = "a comment"
	}
}

// skipComment skips a comment if rest starts with one, or else either end of a comment that MySQL runs.
func (l *Lexer) skipComment(rest []byte, isBetweenStatements bool) bool {
	switch {
	case l.startsLineComment(rest):
		startedLine := l.StartsLine
		line := l.TakeLine()
		// Without semicolons, a comment between statements is met while looking for the end of one.
		if l.OnComment != nil && startedLine && l.Depth == 0 {
			l.OnComment(line)
		}
	case l.inVersioned && hasPrefix(rest, "*/"):
		l.inVersioned = false
		l.Advance(2)
	case !hasPrefix(rest, "/*"):
		return false
	case l.Allows(MySQL) && versionedOpeningBytes(rest) > 0:
		if isBetweenStatements {
			return false
		}
		l.Dialect, l.inVersioned = MySQL, true
		l.Advance(versionedOpeningBytes(rest))
	default:
		l.skipBlockComment()
	}
	return true
}

func (l *Lexer) startsLineComment(rest []byte) bool {
	if rest[0] == '#' {
		return l.Dialect == MySQL || l.Dialect == Unknown && (l.StartsLine || hasPrefix(rest, "# "))
	}
	// To MySQL, 1--1 is a subtraction.
	return hasPrefix(rest, "--") && (l.Dialect != MySQL || l.StartsLine || l.Depth == 0 || len(rest) == 2 || rest[2] <= ' ')
}

// versionedOpeningBytes is the length of an opening such as /*!40101, or 0. No server has the version 999999.
func versionedOpeningBytes(text []byte) int {
	n := len("/*!")
	if hasPrefix(text, "/*M!") {
		n++
	} else if !hasPrefix(text, "/*!") {
		return 0
	}
	version := text[n:min(n+6, len(text))]
	digits := len(version) - len(bytes.TrimLeft(version, "0123456789"))
	if string(version) == "999999" || digits < 5 {
		return 0
	}
	return n + digits
}

func (l *Lexer) skipBlockComment() {
	nests := l.Dialect == PostgreSQL || l.Dialect == SQLServer
	l.Advance(2)
	for depth := 1; depth > 0; {
		rest := l.Fill(2)
		switch {
		case len(rest) < 2:
			l.Advance(len(rest))
			l.Unclosed = "a comment"
			return
		case hasPrefix(rest, "*/"):
			depth--
			l.Advance(2)
		case nests && hasPrefix(rest, "/*"):
			depth++
			l.Advance(2)
		default:
			l.Advance(1)
		}
	}
}
