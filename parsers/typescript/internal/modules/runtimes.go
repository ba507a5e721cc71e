package modules

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
)

// nodeModules are those that Node loads without the "node:" prefix. Newer ones, such as "test", need it.
var nodeModules = strings.Fields(`
	assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector
	inspector/promises module net os path path/posix path/win32 perf_hooks process punycode querystring
	readline readline/promises repl stream stream/consumers stream/promises stream/web string_decoder sys
	timers timers/promises tls trace_events tty url util util/types v8 vm wasi worker_threads zlib`)

// builtin returns the package for a module that a runtime provides under a bare name, or "".
func builtin(name, subpath string) string {
	module := name
	if subpath != "" {
		module += "/" + subpath
	}
	switch {
	case module == "bun":
		return module
	case slices.Contains(nodeModules, module):
		return "node:" + name
	}
	return ""
}

// schemed resolves a specifier such as "node:fs/promises" or "npm:chalk@5".
func schemed(specifier string) Result {
	scheme, rest, _ := strings.Cut(specifier, ":")
	switch scheme {
	case "node", "bun", "cloudflare", "astro":
		if name, _, _ := strings.Cut(rest, "/"); name != "" {
			return Result{Package: scheme + ":" + name}
		}
	case "npm", "jsr":
		versioned, _, _ := manifest.Split(strings.TrimPrefix(rest, "/"))
		if name, _, ok := manifest.Split(manifest.Unversioned(versioned)); ok {
			return Result{Package: strings.TrimPrefix(scheme+":"+name, "npm:")}
		}
	case "http", "https", "data", "file":
		return unresolved("a URL is not followed")
	}
	return unresolved("no known runtime provides it; a bundler or a loader may")
}
