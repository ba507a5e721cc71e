package frameworks

import "github.com/bunner-kb/bunner-kb/internal/text"

// jsGlobals are the usual ones of the language, browsers, servers and test runners.
var jsGlobals = set(`undefined NaN Infinity globalThis arguments eval parseInt parseFloat isNaN isFinite
	encodeURI encodeURIComponent decodeURI decodeURIComponent escape unescape structuredClone queueMicrotask
	Object Function Boolean Symbol Number BigInt String Math Date RegExp JSON Reflect Proxy Intl Atomics
	Map Set WeakMap WeakSet WeakRef Promise Error ArrayBuffer SharedArrayBuffer DataView Iterator Generator
	Partial Required Readonly Record Pick Omit Exclude Extract NonNullable Parameters ReturnType InstanceType Awaited
	Iterable AsyncIterable PromiseLike ArrayLike PropertyKey Uppercase Lowercase Capitalize
	setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate console performance crypto atob btoa
	fetch Request Response Headers FormData Blob File FileReader URL URLSearchParams AbortController AbortSignal
	RequestInit ResponseInit BodyInit HeadersInit ReadableStream WritableStream TransformStream TextEncoder TextDecoder
	WebSocket Worker MessageChannel MessagePort BroadcastChannel EventTarget EventSource Cache caches Crypto CryptoKey
	window self document navigator location history screen localStorage sessionStorage indexedDB customElements
	alert confirm prompt open close matchMedia getComputedStyle getSelection requestAnimationFrame cancelAnimationFrame
	addEventListener removeEventListener Window Document DocumentFragment Node NodeList Element Text Comment Range Selection
	Image Audio Storage Notification ShadowRoot Path2D ImageData JSX
	process Buffer global require module exports __dirname __filename NodeJS Deno Bun
	describe it test expect beforeAll afterAll beforeEach afterEach before after context suite jest vi cy`)

var jsGlobalFamily = text.Pattern(`^(?:HTML|SVG|CSS|DOM|WebGL|IDB|RTC|XML)[A-Z0-9]|` +
	`^(?:Type|Range|Syntax|Reference|Eval|URI|Aggregate)Error$|^(?:Mutation|Resize|Intersection)Observer$|` +
	`^(?:(?:Big)?(?:Int|Uint|Float)\d+(?:Clamped)?)?Array$|` +
	`^(?:Custom|Mouse|Keyboard|Pointer|Touch|Wheel|Focus|Input|Drag|Clipboard|Message|Error|Close|Fetch|UI)?Event$`)

// IsJSGlobal reports whether a platform is known to have a global.
// Any other name that nothing declares may be one whose declaration or import has been removed.
func IsJSGlobal(name string) bool { return jsGlobals[name] || jsGlobalFamily().MatchString(name) }
