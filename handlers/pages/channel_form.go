package pages

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/channelpage"
)

func readChannelSettings(c echo.Context) (app.ChannelSettings, error) {
	form, err := request.Form(c)
	settings := app.ChannelSettings{
		Name: form.Get("name"), Kind: form.Get("kind"), URL: form.Get("url"), Groups: form["groups"],
		BaseVersion: form.Get(web.VersionField),
	}
	for _, kind := range form["kinds"] {
		settings.Kinds = append(settings.Kinds, feed.Kind(kind))
	}
	return settings, err
}

// renderChannelForm takes the zero channel for a new one.
func (h Handler) renderChannelForm(c echo.Context, stored app.Channel, settings app.ChannelSettings, formErr error) error {
	form, err := invalidForm(c, formErr)
	if err != nil {
		return err
	}
	kind, err := h.App.ChannelKind(cmp.Or(stored.Kind, settings.Kind, h.App.ChannelKinds()[0].Name))
	groups, groupsErr := h.App.Groups(c.Request().Context())
	if err := cmp.Or(err, groupsErr); err != nil {
		return err
	}
	view := channelpage.Form{Form: form, Stored: stored, Settings: settings, Kind: kind, Kinds: h.App.ChannelKinds(), Groups: groups}
	return respond.Page(c, formStatus(form), web.Page{Title: view.Title(), Section: web.IncidentsSection, Content: channelpage.FormPage(view)})
}

func (h Handler) showNewChannel(c echo.Context) error {
	return h.renderChannelForm(c, app.Channel{}, app.ChannelSettings{Kind: c.QueryParam("kind")}, nil)
}

func (h Handler) addChannel(c echo.Context) error {
	settings, err := readChannelSettings(c)
	if err != nil {
		return err
	}
	added, secret, err := h.App.AddChannel(c.Request().Context(), request.Actor(c), settings)
	switch {
	case err != nil:
		return h.renderChannelForm(c, app.Channel{}, settings, err)
	case secret != "":
		return showSecret(c, added.ID, secret)
	default:
		return redirect(c, channelpage.URL(added.ID), nil)
	}
}

// showSecret answers the POST itself, so that there is no address at which the secret can be seen again.
func showSecret(c echo.Context, id int64, secret string) error {
	page := web.Page{Title: "Signing secret", Section: web.IncidentsSection, Content: channelpage.SecretPage(id, secret)}
	return respond.Page(c, http.StatusOK, page)
}

func (h Handler) replaceChannelSecret(c echo.Context) error {
	secret, err := h.App.ReplaceSigningKey(c.Request().Context(), request.Actor(c), request.ID(c))
	if err != nil {
		return err
	}
	return showSecret(c, request.ID(c), secret)
}

func (h Handler) showEditChannel(c echo.Context) error {
	stored, err := h.App.Channel(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	return h.renderChannelForm(c, stored, stored.Settings(), nil)
}

func (h Handler) editChannel(c echo.Context) error {
	stored, err := h.App.Channel(c.Request().Context(), request.ID(c))
	settings, formErr := readChannelSettings(c)
	if err := cmp.Or(err, formErr); err != nil {
		return err
	}
	if err := h.App.EditChannel(c.Request().Context(), request.Actor(c), stored.ID, settings); err != nil {
		return h.renderChannelForm(c, stored, settings, err)
	}
	return redirect(c, channelpage.URL(stored.ID), nil)
}
