package frameworks

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// JSLoaded lists the files that JavaScript's frameworks and tools find by their names.
var JSLoaded = []Loaded{
	{Glob: "**/*.d.{ts,mts,cts}", Names: "*", Reason: "the compiler reads it"},
	{
		Glob:   "**/{*.{config,conf,preset,workspace}.*,.*rc.*,[gG]{ulp,runt}file.*,knexfile.*}",
		Names:  "*",
		Reason: "a tool reads it as its settings",
	},
	{Glob: "**/{.storybook/**,*.{stories,story}.*}", Names: "*", Reason: "Storybook loads it"},
	{
		Glob:   "**/{__mocks__/**,cypress/support/**,*.{bench,setup}.*,setupTests.*}",
		Names:  "*",
		Reason: "a test runner loads it",
	},
	{Glob: "**/{migrations,migration,seeds}/*", Names: "*", Reason: "it is found as a migration"},

	{Needs: "next", Glob: "{,src/}pages/**", Names: nextExports, Reason: "Next.js loads it as a page or a handler"},
	{
		Needs:  "next",
		Names:  "*",
		Reason: "Next.js loads it by its name",
		Glob: "{,src/}{app/**/{page,layout,route,loading,error,global-error,not-found,forbidden,unauthorized,template,default," +
			"sitemap,robots,manifest,icon,apple-icon,opengraph-image,twitter-image},middleware,proxy,instrumentation*,mdx-components}.*",
	},
	{
		Needs:  "@sveltejs/kit",
		Glob:   "src/{routes/**/+*,params/*,hooks*.*,service-worker.*}",
		Names:  "*",
		Reason: "SvelteKit loads it by its name",
	},
	{
		Needs:  "nuxt",
		Names:  "*",
		Reason: "Nuxt loads or imports it by its place",
		Glob:   "{,app/,src/}{{pages,layouts,middleware,plugins,components,composables,utils,modules,server}/**,app.vue,error.vue}",
	},
	{
		Needs:  "astro",
		Glob:   "src/{pages/**,middleware.*,actions/index.*}",
		Names:  "*",
		Reason: "Astro loads it by its place",
	},
	{
		Needs: "@remix-run/react @react-router/dev", Glob: "app/{routes/**,routes.*,root.*,entry.*}", Names: "*",
		Reason: "the router loads it by its place",
	},
	{Needs: "expo-router", Glob: "{,src/}app/**", Names: "*", Reason: "Expo Router loads it as a screen"},
	{
		Needs:  "@angular/core",
		Glob:   "**/src/{main*.ts,polyfills.ts,environments/*}",
		Names:  "*",
		Reason: "Angular's builder loads it",
	},
}

const nextExports = "default getServerSideProps getStaticProps getStaticPaths config reportWebVitals"

// FileRouter is a framework whose routes are the files below a folder.
type FileRouter struct {
	Needs string
	// Folders hold the routes. Pages and Handlers are the names, without an extension, of the files that serve their folder.
	// With no such names, every file serves its own path.
	Folders         []string
	Pages, Handlers string
}

// JSFileRouters lists them.
var JSFileRouters = []FileRouter{
	{Needs: "next", Folders: []string{"app/", "src/app/"}, Pages: "page", Handlers: "route"},
	{Needs: "next", Folders: []string{"pages/", "src/pages/"}},
	{Needs: "@sveltejs/kit", Folders: []string{"src/routes/"}, Pages: "+page +page.server", Handlers: "+server"},
}

// HTTPMethods are the exports of a file of handlers.
var HTTPMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

var (
	silentFolder  = text.Pattern(`/(\([^/]*\)|@[^/]*)`)
	restFolder    = text.Pattern(`\[\[?\.\.\.[^/]*`)
	optionalName  = text.Pattern(`\[\[(\w+)[^\]]*\]\]`)
	bracketedName = text.Pattern(`\[(\w+)[^\]]*\]`)
)

// Route returns the path that a file serves, given its path within the package. It is empty if the file serves none.
// byMethod says that its exports are named after methods.
func (r FileRouter) Route(file string) (served string, byMethod bool) {
	for _, folder := range r.Folders {
		rest, ok := strings.CutPrefix(strings.TrimSuffix(file, path.Ext(file)), folder)
		name := path.Base(rest)
		switch {
		case !ok || IsJSTestFile(file):
			continue
		case r.Pages == "" && name[0] == '_', r.Pages != "" && name != r.Handlers && !set(r.Pages)[name]:
			return "", false
		case r.Pages != "" || name == "index":
			rest = path.Dir(rest)
		}
		served = restFolder().ReplaceAllString(silentFolder().ReplaceAllString(path.Clean("/"+rest), ""), "*")
		served = bracketedName().ReplaceAllString(optionalName().ReplaceAllString(served, ":$1?"), ":$1")
		return path.Clean("/" + served), name == r.Handlers
	}
	return "", false
}

// jsHooks has the members that something calls because of their names, by who that is.
var jsHooks = map[string]map[string]bool{
	"Angular calls it": set(
		`ngOnInit ngOnChanges ngOnDestroy ngDoCheck ngAfterViewInit ngAfterViewChecked ngAfterContentInit
		ngAfterContentChecked ngDoBootstrap`,
	),
	"Nest calls it": set(
		`onModuleInit onModuleDestroy onApplicationBootstrap beforeApplicationShutdown onApplicationShutdown`,
	),
	"the runtime calls it": set(
		`toString toJSON valueOf then handleEvent connectedCallback disconnectedCallback adoptedCallback
		attributeChangedCallback observedAttributes`,
	),
}

// JSHookReason says who calls a member of a class because of its name, or returns "".
func JSHookReason(member string) string {
	if strings.HasPrefix(member, "[") {
		return "its name is computed"
	}
	for reason, names := range jsHooks {
		if names[member] {
			return reason
		}
	}
	return ""
}

// jsInterfaces has the members of some interfaces from outside the workspace. Any other may have all members.
var jsInterfaces = map[string]string{
	"Error":                "name message stack cause",
	"CanActivate":          "canActivate",
	"PipeTransform":        "transform",
	"NestInterceptor":      "intercept",
	"HttpInterceptor":      "intercept",
	"NestMiddleware":       "use",
	"NestModule":           "configure",
	"ExceptionFilter":      "catch",
	"ControlValueAccessor": "writeValue registerOnChange registerOnTouched setDisabledState",
}

// MayHaveJSMember reports whether a type from outside the workspace may have a member, hooks aside.
func MayHaveJSMember(outside, member string) bool {
	if members, ok := jsInterfaces[outside]; ok {
		return set(members)[member]
	}
	isHook := outside != "" && JSHookReason("ng"+outside)+JSHookReason(strings.ToLower(outside[:1])+outside[1:]) != ""
	return !isHook
}

// jsListedDecorators mark classes that take effect only where code lists them.
var jsListedDecorators = set(`Injectable Component Directive Pipe NgModule Module Controller Service Global Catch`)

// MayRegisterJS reports whether a decorator may give a class or a member to a framework.
func MayRegisterJS(decorator string) bool { return !jsListedDecorators[decorator] }
