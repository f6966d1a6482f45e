package scan

// HoleBytes is the shortest run of NULs that is taken for a hole: space in a file that was never
// written. No field has so much padding.
const HoleBytes = 4 << 10

// findHole notes the line of the first hole. It probes only every HoleBytes bytes and the batch's
// ends, since any hole covers one of those.
func (s *Scanner) findHole() {
	data, carried := s.data[:s.size], s.nuls
	s.nuls = 0
	for probe := 0; probe < len(data) && s.tally.HoleLine == 0; {
		start, end := probe, probe
		for end < len(data) && data[end] == 0 {
			end++
		}
		for end > probe && start > 0 && data[start-1] == 0 {
			start--
		}
		run := end - start
		if start == 0 {
			run += carried
		}
		if run >= HoleBytes {
			s.tally.HoleLine = s.lineAt(start)
		}
		if end == len(data) {
			s.nuls = run
		}
		probe = max(end, probe+1, min(probe+HoleBytes, len(data)-1))
	}
}
