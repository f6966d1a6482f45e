package app

// Page is the part of a list that starts at Offset and has at most Limit items.
type Page struct {
	Offset, Limit int
	// OrLast asks for the last page if Offset is past the end, as it can be after a deletion.
	OrLast bool
}

// Within applies OrLast for a list of total items.
func (p Page) Within(total int) Page {
	if p.OrLast && p.Offset >= total {
		p.Offset = max(0, total-1) / p.Limit * p.Limit
	}
	return p
}

// List is one page of a list.
type List[T any] struct {
	Items []T
	// Total is the number of items on all pages.
	Total int
}

// PageOf cuts a page from a whole list.
func PageOf[T any](all []T, page Page) List[T] {
	page = page.Within(len(all))
	rest := all[min(page.Offset, len(all)):]
	return List[T]{Items: rest[:min(page.Limit, len(rest))], Total: len(all)}
}
