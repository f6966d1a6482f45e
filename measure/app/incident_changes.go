package app

import (
	"cmp"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// incidentChanges opens and resolves the incidents of one source in a transaction, and collects their events.
// After an error its methods do nothing, and done returns the error.
type incidentChanges struct {
	tx     Tx
	actor  Actor
	source Source
	// unresolved is the source's open and acknowledged incidents.
	unresolved []Incident
	events     []Event
	err        error
}

func changeIncidents(tx Tx, actor Actor, source Source) *incidentChanges {
	c := &incidentChanges{tx: tx, actor: actor, source: source}
	c.unresolved, c.err = tx.UnresolvedIncidents(source.ID)
	return c
}

func (c *incidentChanges) done() ([]Event, error) { return c.events, c.err }

// find returns the first unresolved incident that matches, or one whose ID is 0.
func (c *incidentChanges) find(matches func(Incident) bool) Incident {
	i := slices.IndexFunc(c.unresolved, matches)
	if i < 0 {
		return Incident{}
	}
	return c.unresolved[i]
}

// outage is the source's unresolved late or failed incident. It has one at most.
func (c *incidentChanges) outage() Incident {
	return c.find(func(i Incident) bool { return i.DeliveryID == 0 })
}

func (c *incidentChanges) hasIncident(deliveryID int64) bool {
	return c.find(func(i Incident) bool { return i.DeliveryID == deliveryID }).ID != 0
}

func incidentOf(fault feed.Fault, date feed.Date) Incident {
	return Incident{IncidentSummary: IncidentSummary{Kind: fault.Kind, Message: fault.Message, Date: date}, Detail: fault.Detail}
}

// raise opens an incident for a fault. If the fault has one already, that only takes the newer description.
func (c *incidentChanges) raise(incident Incident) {
	if c.err != nil {
		return
	}
	known := c.find(func(i Incident) bool { return i.DeliveryID == incident.DeliveryID && i.Kind == incident.Kind })
	incident.SourceID, incident.SourceName, incident.Group = c.source.ID, c.source.Name, c.source.Group
	incident.ID, incident.AcknowledgedAt, incident.Note = known.ID, known.AcknowledgedAt, known.Note
	incident.State, incident.OpenedAt = cmp.Or(known.State, IncidentIsOpen), cmp.Or(known.OpenedAt, time.Now().UTC())
	switch {
	case known.ID == 0:
		incident.ID, c.err = c.tx.AddIncident(incident)
		c.events = append(c.events, incident.event(c.actor, IncidentOpened))
	case incident != known:
		c.err = c.tx.UpdateIncident(incident)
	}
	c.forget(incident.ID)
	c.unresolved = append(c.unresolved, incident)
}

func (c *incidentChanges) resolve(incident Incident, resolution string) {
	if c.err != nil || incident.ID == 0 {
		return
	}
	incident.State, incident.Resolution = IncidentIsResolved, resolution
	incident.OpenedAt, incident.ResolvedAt = incident.OpenedAt.UTC(), time.Now().UTC()
	c.err = c.tx.UpdateIncident(incident)
	c.events = append(c.events, incident.event(c.actor, IncidentResolved))
	c.forget(incident.ID)
}

func (c *incidentChanges) resolveAll(matches func(Incident) bool, resolution string) {
	for _, incident := range slices.Clone(c.unresolved) {
		if matches(incident) {
			c.resolve(incident, resolution)
		}
	}
}

func (c *incidentChanges) forget(id int64) {
	c.unresolved = slices.DeleteFunc(c.unresolved, func(i Incident) bool { return i.ID == id })
}
