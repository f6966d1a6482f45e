package app

// Page is the part of a list that starts at Offset and has at most Limit items.
type Page struct{ Offset, Limit int }
