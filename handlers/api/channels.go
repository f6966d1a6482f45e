package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
)

// Channel is an [app.Channel].
type Channel struct {
	app.Channel
	Failing bool `json:"failing"`
	// Secret is only in the answer that makes it.
	Secret string `json:"secret,omitempty"`
}

func newChannel(c app.Channel) Channel {
	c.CreatedAt, c.LastSentAt = c.CreatedAt.UTC(), c.LastSentAt.UTC()
	c.FailingSince, c.OldestWaitingAt = c.FailingSince.UTC(), c.OldestWaitingAt.UTC()
	return Channel{Channel: c, Failing: c.Failing()}
}

func attemptInUTC(a app.Attempt) app.Attempt {
	a.At = a.At.UTC()
	return a
}

func (h handler) registerChannels(v1 *echo.Group) {
	v1.GET("/channels", h.listChannels)
	v1.POST("/channels", h.addChannel)
	v1.GET("/channels/:id", h.getChannel)
	v1.PATCH("/channels/:id", h.editChannel)
	v1.DELETE("/channels/:id", changeChannel(h.app.DeleteChannel))
	v1.POST("/channels/:id/test", h.testChannel)
	v1.POST("/channels/:id/secret", h.replaceChannelSecret)
	v1.GET("/channels/:id/attempts", h.listAttempts)
	v1.GET("/channels/:id/messages", h.listUnsentMessages)
	v1.POST("/channels/:id/retry", changeChannel(h.app.RetryMessages))
	v1.POST("/channels/:id/discard", changeChannel(h.app.DiscardUndelivered))
}

func changeChannel(change func(context.Context, app.Actor, int64) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		return noContent(c, change(c.Request().Context(), request.Actor(c), request.ID(c)))
	}
}

func (h handler) listChannels(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	channels, err := h.app.Channels(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, struct {
		Channels []Channel `json:"channels"`
		Paging
	}{convert(app.PageOf(channels, page).Items, newChannel), newPaging(c, page, len(channels))})
}

func (h handler) addChannel(c echo.Context) error {
	var settings app.ChannelSettings
	if err := readJSON(c, &settings); err != nil {
		return err
	}
	added, secret, err := h.app.AddChannel(c.Request().Context(), request.Actor(c), settings)
	if err != nil {
		return err
	}
	body := newChannel(added)
	body.Secret = secret
	setLocation(c, "channels", added.ID)
	return c.JSON(http.StatusCreated, body)
}

func (h handler) getChannel(c echo.Context) error {
	stored, err := h.app.Channel(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, newChannel(stored))
}

func (h handler) editChannel(c echo.Context) error {
	stored, err := h.app.Channel(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	settings := stored.Settings()
	if err := readJSON(c, &settings); err != nil {
		return err
	}
	if err := h.app.EditChannel(c.Request().Context(), request.Actor(c), stored.ID, settings); err != nil {
		return err
	}
	return h.getChannel(c)
}

func (h handler) testChannel(c echo.Context) error {
	attempt, err := h.app.TestChannel(c.Request().Context(), request.Actor(c), request.ID(c))
	if err != nil {
		return err
	}
	if attempt.Error != "" {
		return respond.Errorf(http.StatusBadGateway, "%s", attempt.Error)
	}
	return c.JSON(http.StatusOK, attemptInUTC(attempt))
}

func (h handler) replaceChannelSecret(c echo.Context) error {
	secret, err := h.app.ReplaceSigningKey(c.Request().Context(), request.Actor(c), request.ID(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]string{"secret": secret})
}

func (h handler) listAttempts(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	attempts, err := h.app.Attempts(c.Request().Context(), request.ID(c), page)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, struct {
		Attempts []app.Attempt `json:"attempts"`
		Paging
	}{convert(attempts.Items, attemptInUTC), newPaging(c, page, attempts.Total)})
}

func (h handler) listUnsentMessages(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	messages, err := h.app.UnsentMessages(c.Request().Context(), request.ID(c), page)
	if err != nil {
		return err
	}
	listed := convert(messages.Items, func(m app.OutboxMessage) app.OutboxMessage {
		m.RetryAt = m.RetryAt.UTC()
		return m
	})
	return c.JSON(http.StatusOK, struct {
		Messages []app.OutboxMessage `json:"messages"`
		Paging
	}{listed, newPaging(c, page, messages.Total)})
}
