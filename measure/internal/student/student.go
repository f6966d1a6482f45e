// Package student has Student's t, for intervals from a few points.
package student

// Point95 is the two-sided 95% point, from 2 degrees of freedom, to within 1%.
func Point95(freedom int) float64 {
	f := float64(freedom)
	return 1.96 + 2.37/f + 2.82/(f*f) + 3.6/(f*f*f)
}
