package plan

import (
	"math/bits"
	"slices"
)

// group is the unit of the load order: one table, or all the tables of a foreign-key cycle.
type group struct {
	name   string
	tables []int
	// parents and children are indexes of groups. Groups are sorted so that parents come before their children.
	parents, children []int
	// serial is set when the group's records refer to one another, so that a single transaction must load them.
	serial bool
	files  []File
	// owners names the table that each of files is loaded into.
	owners []string
	// lengths has the time of each of files, if a trial measured it.
	lengths           []int64
	records, movement int64
	// incomplete and estimated describe the movement weight.
	incomplete, estimated bool
	wave                  int
}

// groupTables finds the foreign-key graph's strongly connected components by Tarjan's algorithm, parents first.
// Not gonum's: it saves 8 lines, but adds 2 MB to the program and 12% to the CPU time of a 10,000-table plan.
func groupTables(parents [][]int) (groups []group, groupOf []int) {
	const unseen = 0
	groupOf = slices.Repeat([]int{-1}, len(parents))
	order := make([]int, len(parents)) // when each table was first visited, from 1
	groups = make([]group, 0, len(parents))
	seen := 0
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
			groups = append(groups, group{tables: members})
			stack = stack[:base]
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

// linkGroups turns the foreign keys between tables into links between groups, and sets each group's wave.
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

// weighMovement sets each group's movement weight: its records plus those of every group that depends on it,
// each counted once. It traces 64 groups at a time as the bits of a word, so memory is linear in the groups.
func weighMovement(groups []group) {
	reaches := make([]uint64, len(groups))
	for first := 0; first < len(groups); first += 64 {
		batch := groups[first:min(first+64, len(groups))]
		// sums[b][value] is the total of the records of the groups whose bits are set in value, as byte b of a word.
		var sums [8][256]int64
		for b := range sums {
			for value := 1; value < 256; value++ {
				sums[b][value] = sums[b][value&(value-1)]
				i := 8*b + bits.TrailingZeros(uint(value))
				if i < len(batch) {
					sums[b][value] += batch[i].records
				}
			}
		}
		for i := range batch {
			reaches[first+i] = 1 << i
		}
		for i := first + len(batch) - 1; i >= 0; i-- {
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
			groups[i].estimated = groups[i].estimated || groups[child].estimated
		}
	}
}
