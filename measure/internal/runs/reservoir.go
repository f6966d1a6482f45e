package runs

import "math/rand/v2"

// A reservoir holds up to slack times its budget, and at its end up to finalSlack times.
const slack, finalSlack = 4, 1.5

// reservoir keeps groups of rows in their order, within a budget. Of two neighbours it keeps one, with a chance
// in proportion to the bytes that it stands for, and that one then stands for both. So no expected weight changes.
type reservoir struct {
	random *rand.Rand
	budget int64
	// fewest is how many groups are kept even if they pass the budget.
	fewest int

	groups []group
	// held is the bytes of text in the groups, and mass the bytes that they stand for.
	held int64
	mass float64
	// step is about the mass up to which neighbours are merged.
	step float64
}

type group struct {
	rows []Row
	held int64
	// The rows' own weights make them stand for ownMass, and the group stands for mass.
	ownMass, mass float64
}

func (r *reservoir) add(rows []Row) {
	if len(rows) == 0 {
		return
	}
	g := group{rows: rows}
	for _, row := range rows {
		g.held += int64(len(row.Text))
		g.mass += row.Weight * float64(len(row.Text))
	}
	g.ownMass = g.mass
	r.mass += g.mass
	r.push(g)
	r.thin(slack)
}

func (r *reservoir) push(g group) {
	n := len(r.groups)
	if n == 0 || r.groups[n-1].mass+g.mass/2 > r.step {
		r.groups = append(r.groups, g)
		r.held += g.held
		return
	}
	last := &r.groups[n-1]
	mass := last.mass + g.mass
	if r.random.Float64()*mass < g.mass {
		r.held += g.held - last.held
		*last = g
	}
	last.mass = mass
}

// thin halves the groups until they take at most some times the budget.
func (r *reservoir) thin(times float64) {
	for r.isOver(times) {
		groups := r.groups
		r.step = max(1.25*r.step, 2*r.mass/float64(len(groups)))
		r.groups, r.held = nil, 0
		for _, g := range groups {
			r.push(g)
		}
	}
}

func (r *reservoir) isOver(times float64) bool {
	isOverBudget := float64(r.held) > times*float64(r.budget)
	return isOverBudget && (len(r.groups) >= 2*r.fewest || len(r.groups) > 1 && r.held > MaxLongBytes)
}

func (r *reservoir) finish() (rows []Row) {
	r.thin(finalSlack)
	for _, g := range r.groups {
		for _, row := range g.rows {
			row.Weight *= g.mass / g.ownMass
			rows = append(rows, row)
		}
	}
	return rows
}
