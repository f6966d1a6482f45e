package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func ticket(r *rand.Rand) int    { return 100000 + r.IntN(9900000) }
func kilograms(r *rand.Rand) int { return 3500 + r.IntN(40500) }
func money(r *rand.Rand) string  { return fmt.Sprintf("%d.%02d", r.IntN(1200), r.IntN(100)) }

func date(r *rand.Rand) string {
	return fmt.Sprintf("%d-%02d-%02d", 2021+r.IntN(5), 1+r.IntN(12), 1+r.IntN(28))
}

func depot(r *rand.Rand) string {
	return pick(r, "Antwerp", "Bilbao", "Cork", "Duisburg", "Felixstowe", "Gdańsk", "Le Havre", "Malmö", "Porto", "Trieste")
}

func cargo(r *rand.Rand) string {
	return pick(r, "barley", "cement", "frozen fish", "gravel", "paper reels", "road salt", "scrap steel", "sugar beet", "timber")
}

func words(r *rand.Rand, n int) string {
	chosen := make([]string, n)
	for i := range chosen {
		chosen[i] = pick(r, "seal", "intact", "trailer", "swept", "driver", "waited", "at", "gate", "load", "shifted", "tarpaulin",
			"torn", "reweighed", "after", "rain", "rear", "axle", "over", "limit", "papers", "in", "order", "ramp", "closed")
	}
	return strings.Join(chosen, " ")
}
