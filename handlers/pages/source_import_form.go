package pages

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/catalog"
)

// importForm is the files and the pasted text of the import form, as the documents of one list.
type importForm struct {
	yaml []byte
	// parts says on which line each of them starts.
	parts []string
}

func readImportForm(c echo.Context) (form importForm, err error) {
	values, err := request.Form(c)
	if err != nil {
		return form, err
	}
	if c.Request().MultipartForm != nil {
		for _, part := range c.Request().MultipartForm.File["file"] {
			if err := form.addFile(part); err != nil {
				return form, err
			}
		}
	}
	form.add("the pasted text", []byte(values.Get("yaml")))
	return form, nil
}

func (f *importForm) addFile(part *multipart.FileHeader) error {
	file, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	text, err := catalog.DecodeText(data)
	if err != nil {
		return &app.InvalidError{Field: "yaml", Message: part.Filename + ": " + err.Error()}
	}
	f.add(part.Filename, text)
	return nil
}

func (f *importForm) add(name string, text []byte) {
	text = bytes.TrimRight(text, " \r\n")
	if len(text) == 0 {
		return
	}
	if len(f.yaml) > 0 {
		f.yaml = append(f.yaml, "\n---\n"...)
	}
	f.parts = append(f.parts, fmt.Sprintf("%s from line %d", name, bytes.Count(f.yaml, []byte("\n"))+1))
	f.yaml = append(f.yaml, text...)
}

// note explains the line numbers in a preview's messages. It is "" unless the list has several parts.
func (f *importForm) note() string {
	if len(f.parts) < 2 {
		return ""
	}
	return "Read as one list: " + strings.Join(f.parts, ", ") + "."
}
