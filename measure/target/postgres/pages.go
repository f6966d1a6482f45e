package postgres

import "math"

const (
	// mapSlots is how many pages one page of the free space map covers, and mapStep the unit in which it keeps their space.
	mapSlots, mapStep = 4069, 32
	maxTuplesPerPage  = 291
	emptyPage         = pageBytes - pageHeader
	// nearlyEmpty is the most room that a tuple asks for, whatever the fill factor.
	nearlyEmpty = maxTuple - maxTuplesPerPage/8*linePointer
)

// packer puts tuples in pages as a load does. When a tuple does not fit, the free space map offers an earlier
// page with room, so short rows fill the gaps that long ones left.
type packer struct {
	// reserve is the space that the fill factor keeps free.
	reserve int
	// reach is how many pages the map looks back over. A load sees only the map's page that it is in.
	reach int
	// free has the space of each page within reach, and room is a tree of the most that the map knows of below each node.
	free []int
	room [2 * mapLeaves]uint8
	// current is the page that is being filled, and next where the map's search begins.
	current, next int
	// batch is the most pages that are added at once, and unused how many of those are left. They come before any gap.
	batch, unused int

	pages, bytes float64
	// visits is how often the load turned to another page.
	visits, tuples float64
}

const mapLeaves = 4096

func newPacker(fillFactor, batch int) *packer {
	return &packer{reserve: pageBytes * (100 - fillFactor) / 100, reach: mapSlots, batch: batch}
}

func (p *packer) add(length int) {
	length = min(align(length, maxAlign), maxTuple)
	wanted := min(length+p.reserve, max(length, nearlyEmpty))
	if len(p.free) == 0 || p.free[p.current]-linePointer < wanted {
		p.turnPage(wanted)
	}
	p.free[p.current] -= length + linePointer
	p.bytes += float64(length + linePointer)
	p.tuples++
}

func (p *packer) turnPage(wanted int) {
	p.visits++
	if len(p.free) > 0 {
		p.record(p.current)
	}
	if p.unused > 0 {
		p.unused--
	} else {
		steps := uint8((wanted + mapStep - 1) / mapStep)
		page := p.search(1, 0, mapLeaves, p.next, steps)
		if page < 0 {
			page = p.search(1, 0, mapLeaves, 0, steps)
		}
		if page >= 0 {
			p.current, p.next = page, page+1
			return
		}
		p.unused = max(0, min(p.batch, int(p.pages))-1)
	}
	if len(p.free) == p.reach {
		p.free, p.next = p.free[:0], 0
		clear(p.room[:])
	}
	p.current = len(p.free)
	p.free = append(p.free, emptyPage)
	p.pages++
}

func (p *packer) record(page int) {
	node := mapLeaves + page
	p.room[node] = uint8(max(0, p.free[page]-linePointer) / mapStep)
	for node /= 2; node > 0; node /= 2 {
		p.room[node] = max(p.room[2*node], p.room[2*node+1])
	}
}

// search finds the first page at or after least that has the room, under the node that covers pages from up to to.
func (p *packer) search(node, from, to, least int, steps uint8) int {
	if to <= least || p.room[node] < steps {
		return -1
	}
	if node >= mapLeaves {
		return from
	}
	middle := (from + to) / 2
	if page := p.search(2*node, from, middle, least, steps); page >= 0 {
		return page
	}
	return p.search(2*node+1, middle, to, least, steps)
}

// pagesFor is how many pages tuples of that many bytes take, if they pack as these did.
func (p *packer) pagesFor(bytes float64) float64 {
	if p.pages <= 1 {
		return math.Ceil(bytes / float64(emptyPage-p.reserve))
	}
	last := float64(emptyPage - p.free[len(p.free)-1])
	return math.Ceil(bytes * (p.pages - 1) / (p.bytes - last))
}

// mapPages is the size of the free space map, which has three levels once any page has filled up.
func mapPages(pages float64) float64 {
	if pages <= 1 {
		return 0
	}
	leaves := math.Ceil((pages - 1) / mapSlots)
	return leaves + math.Ceil(leaves/mapSlots) + 1
}
