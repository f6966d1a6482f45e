package json

import "slices"

// shape is what tells the first records from the elements of the arrays inside them.
type shape struct {
	// indent, unless 0, is that of the records and of nothing inside them.
	indent trait
	// common has the traits that all the records have. It is nil if those do not set them apart.
	common []trait
	// own has every trait of a record, and nested every trait of an element inside one.
	own, nested map[trait]bool
}

// learnShape takes an excerpt that starts with the first record. isWrapped says that other arrays may follow
// theirs, with the same indent. ok is false if nothing would show the depth of a window, as in a tree on one line.
func learnShape(head *excerpt, isWrapped bool) (s shape, ok bool) {
	s = shape{own: traitsOf(head.outer), nested: traitsOf(head.inner), common: commonTraits(head.outer)}
	// The first record follows a bracket, and so may have other space before it.
	indent := head.outer[len(head.outer)-1].indent
	if !slices.ContainsFunc(head.outer[1:], func(e element) bool { return e.indent != indent }) &&
		!slices.ContainsFunc(head.inner, func(e element) bool { return e.indent == indent }) {
		s.indent = indent
	}
	switch {
	case s.indent != 0 && !isWrapped:
		s.common = nil
		return s, true
	case len(s.common) == 0:
		return s, false
	default:
		return s, !slices.ContainsFunc(head.inner, s.isRecord)
	}
}

func traitsOf(elements []element) map[trait]bool {
	traits := map[trait]bool{}
	for _, e := range elements {
		for _, t := range e.traits {
			traits[t] = true
		}
	}
	return traits
}

func commonTraits(elements []element) []trait {
	common := slices.Compact(slices.Clone(elements[0].traits))
	for _, e := range elements[1:] {
		common = slices.DeleteFunc(common, e.lacks)
	}
	return common
}

func (e element) lacks(t trait) bool {
	_, found := slices.BinarySearch(e.traits, t)
	return !found
}

func (s *shape) isRecord(e element) bool {
	return (s.indent == 0 || e.indent == s.indent) && !slices.ContainsFunc(s.common, e.lacks)
}

// isNested says whether an element is like those that the first records have inside them.
func (s *shape) isNested(e element) bool {
	if e.kind == '[' {
		return s.nested['[']
	}
	return !slices.ContainsFunc(e.traits, func(t trait) bool { return !s.nested[t] })
}

// isOtherTable says whether elements that pass for records all have a member that none of the first records has.
func (s *shape) isOtherTable(elements []element) bool {
	return elements[0].kind == '{' && slices.ContainsFunc(commonTraits(elements), func(t trait) bool { return !s.own[t] })
}
