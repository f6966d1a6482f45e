package scan

// HoleBytes is a longer run of NULs than pads any field. Such a hole is space that was never written.
const HoleBytes = 4 << 10

// findHole notes the line of the first hole. Any hole covers a probe, or an end of the batch.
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
