// Package web is a code browser for people. It is HTML and CSS made on the server, with no script,
// and it loads nothing from elsewhere. It only reads.
package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/tools"
)

//go:embed pages
var files embed.FS

var pages = map[string]func(*view){
	"/{$}": overview, "/search": matches, "/source": source,
	"/entity": entity, "/references": referencesOf, "/users": users, "/uses": uses, "/tests": testsOf, "/history": history,
	"/graph": neighbourhood, "/packages": packages, "/routes": routes, "/tables": tables,
	"/changes": recentChanges, "/coverage": coverage, "/health": health, "/review": reviews,
}

// printer is a set of the templates, which one request uses at a time.
type printer struct {
	templates *template.Template
	// reader gives the titles of entities.
	reader *db.Reader
}

func newPrinter() any {
	p := &printer{}
	titles := template.FuncMap{"name": func(key string) string { return titleOf(p.reader, key) }}
	p.templates = template.Must(template.New("").Funcs(functions).Funcs(titles).ParseFS(files, "pages/*.html"))
	return p
}

// Handler serves the page to those who have the token.
func Handler(engine *tools.Workspace, token string) http.Handler {
	printers := &sync.Pool{New: newPrinter}
	mux := http.NewServeMux()
	for pattern, fill := range pages {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			v := &view{request: r, engine: engine, Workspace: filepath.Base(engine.Root())}
			fill(v)
			status := v.settle()
			p, _ := printers.Get().(*printer)
			defer printers.Put(p)
			page, err := p.print(v)
			if err != nil {
				http.Error(w, fmt.Sprint("internal error: ", err), http.StatusInternalServerError)
				return
			}
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(status)
			_, _ = w.Write(page) // a browser that has gone needs no page
		})
	}
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "pages/style.css")
	})
	return guard(token, mux)
}

// print does without titles if the database cannot be read, so that the page can say why.
func (p *printer) print(v *view) ([]byte, error) {
	var page bytes.Buffer
	execute := func(r *db.Reader) error {
		p.reader = r
		page.Reset()
		return p.templates.ExecuteTemplate(&page, v.Page, v)
	}
	err := v.engine.Read(v.request.Context(), "", execute)
	if err != nil {
		err = execute(nil)
	}
	return page.Bytes(), err
}
