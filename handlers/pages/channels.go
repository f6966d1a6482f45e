package pages

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/channelpage"
)

const (
	channelsView = "channels"
	channelView  = "channel"
)

var (
	attemptsPage = pageParam{"attempts", 20}
	unsentPage   = pageParam{"unsent", 10}
)

func (h Handler) registerChannels(e *echo.Echo) {
	e.GET("/channels", h.showView(channelsView))
	e.GET("/channels/new", h.showNewChannel)
	e.POST("/channels", h.addChannel)
	e.GET("/channels/:id", h.showView(channelView), h.showsNotice)
	e.GET("/channels/:id/edit", h.showEditChannel)
	e.POST("/channels/:id", h.editChannel)
	e.POST("/channels/:id/secret", h.replaceChannelSecret)
	e.POST("/channels/:id/test", h.testChannel)
	e.POST("/channels/:id/retry", changeChannel(h.App.RetryMessages))
	e.POST("/channels/:id/discard", changeChannel(h.App.DiscardUndelivered))
	e.GET("/channels/:id/delete", h.showDeleteChannel)
	e.POST("/channels/:id/delete", h.deleteChannel)
}

func (h Handler) channelsView(ctx context.Context) (web.Page, error) {
	channels, channelsErr := h.App.Channels(ctx)
	groups, groupsErr := h.App.Groups(ctx)
	list := channelpage.List{Channels: channels, Groups: groups, PublicURL: h.App.PublicURL()}
	return web.Page{Title: "Alert channels", Section: web.IncidentsSection, Content: channelpage.ListPage(list)}, cmp.Or(channelsErr, groupsErr)
}

func (h Handler) channelView(ctx context.Context, query url.Values) (web.Page, error) {
	stored, err := h.App.Channel(ctx, request.ParseID(query.Get("id")))
	if err != nil {
		return web.Page{}, err
	}
	attempts, attemptsErr := h.App.Attempts(ctx, stored.ID, attemptsPage.page(query))
	unsent, unsentErr := h.App.UnsentMessages(ctx, stored.ID, unsentPage.page(query))
	groups, groupsErr := h.App.Groups(ctx)
	path := channelpage.URL(stored.ID)
	detail := channelpage.Detail{
		Channel: stored, Groups: groups,
		Attempts: attempts.Items, AttemptsPager: attemptsPage.pager(path, query, attempts.Total),
		Unsent: unsent.Items, UnsentPager: unsentPage.pager(path, query, unsent.Total),
	}
	page := web.Page{Title: stored.Name, Section: web.IncidentsSection, Content: channelpage.DetailPage(detail)}
	return page, cmp.Or(attemptsErr, unsentErr, groupsErr)
}

func (h Handler) testChannel(c echo.Context) error {
	attempt, err := h.App.TestChannel(c.Request().Context(), request.Actor(c), request.ID(c))
	if err != nil {
		return err
	}
	text := "The receiver took the test message."
	if attempt.Error != "" {
		text = "The test failed: " + attempt.Error + "."
	}
	h.leaveNotice(c, notice{text: text})
	return redirect(c, channelpage.URL(request.ID(c)), nil)
}

func changeChannel(change func(context.Context, app.Actor, int64) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		id := request.ID(c)
		return redirect(c, channelpage.URL(id), change(c.Request().Context(), request.Actor(c), id))
	}
}

func (h Handler) showDeleteChannel(c echo.Context) error {
	stored, err := h.App.Channel(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	page := web.Page{Title: "Delete " + stored.Name, Section: web.IncidentsSection, Content: channelpage.DeletePage(stored)}
	return respond.Page(c, http.StatusOK, page)
}

func (h Handler) deleteChannel(c echo.Context) error {
	return redirect(c, "/channels", h.App.DeleteChannel(c.Request().Context(), request.Actor(c), request.ID(c)))
}
