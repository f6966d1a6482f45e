package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// CheckState is what a check found. Any but CheckPassed may yet change, as files come or are sent again.
type CheckState string

// The states, as they appear in JSON.
const (
	CheckPassed CheckState = "passed"
	// CheckMissing means that the delivery has not come, and CheckArriving that it has not landed whole.
	CheckMissing  CheckState = "missing"
	CheckArriving CheckState = "arriving"
	// CheckCounting means that only the server's own work remains.
	CheckCounting CheckState = "counting"
	CheckFailed   CheckState = "failed"
	CheckFaulty   CheckState = "faulty"
)

// CheckRequest asks whether a delivery is fit to load.
type CheckRequest struct {
	// Source is a name or, failing that, an ID.
	Source string
	// Date is as the user typed it, or "" for the present delivery.
	Date string
	// AcceptAcknowledged passes a fault whose incident someone has acknowledged. By default that only shows that it was seen.
	AcceptAcknowledged bool
}

// Check is the answer to a [CheckRequest].
type Check struct {
	Source Source
	State  CheckState
	// Reason says why it has not passed.
	Reason string
	// Date is the one that was looked for. It is "" if the latest delivery was, whatever its date.
	Date feed.Date
	// Delivery is set once the files have been counted as they are now. Compared is how many earlier ones it was judged by.
	Delivery *Delivery
	Compared int
	Faults   []CheckFault
}

// CheckFault is a fault with its incident, if it has one. A delivery that was there before its source has none.
type CheckFault struct {
	feed.Fault
	IncidentID   int64
	Acknowledged bool
}

// UnknownSourceError is a name that no source has.
type UnknownSourceError string

func (e UnknownSourceError) Error() string { return fmt.Sprintf("no source is called %q", string(e)) }

// checker works out one [Check]. Each step reports whether the check may go on, and otherwise has set the State or err.
type checker struct {
	Check
	service *Service
	actor   Actor
	err     error
}

// Check says whether a delivery has landed, has been counted as it is now, and meets the source's present expectations.
// It lists the files afresh, and starts a run if they need one, but does not wait for it.
func (s *Service) Check(ctx context.Context, actor Actor, request CheckRequest) (Check, error) {
	source, err := s.sourceCalled(ctx, request.Source)
	if err != nil {
		return Check{}, err
	}
	c := &checker{Check: Check{Source: source}, service: s, actor: actor}
	if request.Date != "" {
		c.Date, err = source.Expect.ReadDate(request.Date, time.Now())
		if err != nil {
			return Check{}, invalidf("date", "%v", err)
		}
	}
	if files, found := c.findDelivery(ctx); found && c.isStillLanded(ctx, files) {
		c.judge(ctx, files.delivery, request.AcceptAcknowledged)
	}
	// A listing that was cut short says nothing of the files.
	return c.Check, cmp.Or(ctx.Err(), c.err)
}

func (s *Service) sourceCalled(ctx context.Context, name string) (Source, error) {
	name = strings.TrimSpace(name)
	if err := checkText("source", name, MaxNameLength); err != nil || name == "" {
		return Source{}, cmp.Or(err, invalidf("source", "give the name of a source"))
	}
	sources, err := s.config.Store.Sources(ctx, Filter{Search: name})
	if err != nil {
		return Source{}, err
	}
	// Names may differ only in the case of a letter outside ASCII.
	i := slices.IndexFunc(sources, func(s Source) bool { return s.Name == name })
	if i < 0 {
		i = slices.IndexFunc(sources, func(s Source) bool { return strings.EqualFold(s.Name, name) })
	}
	if i >= 0 {
		return sources[i], nil
	}
	id, _ := strconv.ParseInt(name, 10, 64)
	sources, err = s.Sources(ctx, []int64{id})
	if err != nil || len(sources) == 0 {
		return Source{}, cmp.Or[error](err, UnknownSourceError(name))
	}
	return sources[0], nil
}

// stop ends the check, and returns false for the step to return.
func (c *checker) stop(state CheckState, reason string) bool {
	c.State, c.Reason = state, reason
	return false
}

// ok keeps the first error, and reports whether there has been none.
func (c *checker) ok(err error) bool {
	c.err = cmp.Or(c.err, err)
	return c.err == nil
}

// judge goes by the present expectations, since the delivery may be history that was never judged, or older than they are.
// A fault that was found when it came stands as long as its incident does.
func (c *checker) judge(ctx context.Context, d Delivery, acceptAcknowledged bool) {
	s := c.service
	earlier, historyErr := s.config.Store.DeliveriesBefore(ctx, c.Source.ID, d)
	unresolved := IncidentFilter{SourceID: c.Source.ID, States: []IncidentState{IncidentIsOpen, IncidentIsAcknowledged}}
	incidents, err := s.Incidents(ctx, unresolved, Page{Limit: math.MaxInt32})
	if !c.ok(cmp.Or(historyErr, err)) {
		return
	}
	c.Delivery, c.Compared = &d, len(earlier)
	for _, i := range incidents.Items {
		fault := CheckFault{feed.Fault{Kind: i.Kind, Message: i.Message, Detail: i.Detail}, i.ID, i.State == IncidentIsAcknowledged}
		isKept := func(e Delivery) bool { return e.ID == i.DeliveryID && d.Feed().KeepsChangeOf(e.Feed(), i.Kind) }
		switch {
		case i.DeliveryID == d.ID:
			c.Faults = append(c.Faults, fault)
		// A new layout breaks a load on its second day as it did on its first.
		case !fault.Acknowledged && slices.ContainsFunc(earlier, isKept):
			fault.Message = "It keeps the change of an earlier delivery, which nobody has acknowledged. " + fault.Message
			c.Faults = append(c.Faults, fault)
		}
	}
	for _, fault := range d.judge(c.Source.Expect, earlier) {
		// An acknowledgement does not cover what new expectations find.
		isKnown := func(known CheckFault) bool {
			return known.Kind == fault.Kind && (!known.Acknowledged || known.Detail == fault.Detail)
		}
		if !slices.ContainsFunc(c.Faults, isKnown) {
			c.Faults = append(c.Faults, CheckFault{Fault: fault})
		}
	}
	var reasons []string
	for _, fault := range c.Faults {
		if !fault.Acknowledged || !acceptAcknowledged {
			reasons = append(reasons, Warning{Message: fault.Message, Detail: fault.Detail}.Text())
		}
	}
	c.State, c.Reason = CheckPassed, strings.Join(reasons, " ")
	if len(reasons) > 0 {
		c.State = CheckFaulty
	}
}
