package plan

import (
	"math/bits"
	"slices"
)

// group is what is loaded as one: a table, or the tables of a cycle.
type group struct {
	name   string
	tables []int
	// parents have lower numbers than the group, and children higher ones.
	parents, children []int
	// serial is set when its records refer to one another, so that only one transaction can load them.
	serial bool
	files  []File
	// owners has the table of each file.
	owners            []string
	records, movement int64
	incomplete        bool
	wave              int
}

// groupTables finds the strongly connected components, by Tarjan's method, parents first.
func groupTables(parents [][]int) (groups []group, groupOf []int) {
	const unseen = 0
	groupOf = slices.Repeat([]int{-1}, len(parents))
	order, seen := make([]int, len(parents)), 0
	var stack []int
	var visit func(table int) int
	visit = func(table int) (lowest int) {
		seen++
		order[table], lowest = seen, seen
		base := len(stack)
		stack = append(stack, table)
		for _, parent := range parents[table] {
			if order[parent] == unseen {
				lowest = min(lowest, visit(parent))
			} else if groupOf[parent] < 0 {
				lowest = min(lowest, order[parent])
			}
		}
		if lowest == order[table] {
			members := slices.Sorted(slices.Values(stack[base:]))
			for _, member := range members {
				groupOf[member] = len(groups)
			}
			groups, stack = append(groups, group{tables: members}), stack[:base]
		}
		return lowest
	}
	for table := range parents {
		if order[table] == unseen {
			visit(table)
		}
	}
	linkGroups(groups, groupOf, parents)
	return groups, groupOf
}

func linkGroups(groups []group, groupOf []int, parents [][]int) {
	for i := range groups {
		g := &groups[i]
		for _, table := range g.tables {
			for _, parent := range parents[table] {
				if groupOf[parent] == i {
					g.serial = true
				} else {
					g.parents = append(g.parents, groupOf[parent])
				}
			}
		}
		slices.Sort(g.parents)
		g.parents = slices.Compact(g.parents)
		for _, parent := range g.parents {
			groups[parent].children = append(groups[parent].children, i)
			g.wave = max(g.wave, groups[parent].wave+1)
		}
	}
}

// weighMovement adds up each group and all that depend on it, each once. It follows 64 groups at a
// time as the bits of a word, so memory is one word a group and not one bit a pair.
func weighMovement(groups []group) {
	reaches := make([]uint64, len(groups))
	for first := 0; first < len(groups); first += 64 {
		strip := groups[first:min(first+64, len(groups))]
		// sums has the records of the groups that each value of each byte of the word stands for.
		var sums [8][256]int64
		for b := range sums {
			for value := 1; value < 256; value++ {
				sums[b][value] = sums[b][value&(value-1)]
				if i := 8*b + bits.TrailingZeros(uint(value)); i < len(strip) {
					sums[b][value] += strip[i].records
				}
			}
		}
		for i := range strip {
			reaches[first+i] = 1 << i
		}
		for i := first + len(strip) - 1; i >= 0; i-- {
			reached := reaches[i]
			if reached == 0 {
				continue
			}
			reaches[i] = 0
			for _, parent := range groups[i].parents {
				reaches[parent] |= reached
			}
			for b := range sums {
				groups[i].movement += sums[b][byte(reached>>(8*b))]
			}
		}
	}
	for i := range slices.Backward(groups) {
		for _, child := range groups[i].children {
			groups[i].incomplete = groups[i].incomplete || groups[child].incomplete
		}
	}
}
