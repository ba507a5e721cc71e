package frameworks

import "strings"

// PythonLoaded lists the files that Python's tools and frameworks find by their names.
var PythonLoaded = []Loaded{
	{Glob: "**/{__main__,manage,setup}.py", Reason: IsAProgram},
	{Glob: "**/__init__.py", Reason: "it makes its folder a package"},
	{Glob: "**/conftest.py", Reason: "pytest loads it"},
	{Glob: "**/*.pyi", Names: "*", Reason: "a type checker reads it"},
	{Glob: "**/{wsgi,asgi}.py", Names: "*", Reason: loadedByServer},
	{
		Glob:   "**/{noxfile,fabfile,locustfile,gunicorn.conf,conf,celeryconfig}.py",
		Names:  "*",
		Reason: "a tool reads it as its settings",
	},
	{Glob: "**/{migrations,alembic}/**", Names: "*", Reason: "it is found as a migration"},
	{Glob: "**/management/commands/*.py", Names: "Command", Reason: "Django finds it as a command"},
	{Glob: "**/templatetags/*.py", Names: "register", Reason: "Django finds it as a library of tags"},
	{Glob: "**/apps.py", Names: "*", Reason: "Django loads it with its application"},
	{Glob: "**/{admin,models,tasks}.py", Reason: "Django or Celery loads it with its application"},
	{
		Glob: "**/urls.py", Names: "urlpatterns app_name handler400 handler403 handler404 handler500",
		Reason: "Django reads it as a list of routes",
	},
}

// pythonWrappers are the decorators that hand a function or a class to nobody.
var pythonWrappers = set(`staticmethod classmethod property cached_property setter deleter abstractmethod overload final
	contextmanager asynccontextmanager cache lru_cache wraps dataclass total_ordering deprecated runtime_checkable
	login_required permission_required user_passes_test csrf_exempt csrf_protect never_cache cache_control atomic
	require_GET require_POST require_safe require_http_methods sensitive_post_parameters sensitive_variables`)

// MayRegisterPython reports whether a decorator, by its last name, may give what it decorates to a framework.
func MayRegisterPython(decorator string) bool { return !pythonWrappers[decorator] }

// PythonSignalSender is the keyword of a decorator that names the class whose changes call the function.
const PythonSignalSender = "sender"

// pythonHooks has the bases that call only some methods of a class, with those methods. Any other base may call all.
var pythonHooks = map[string]map[string]bool{
	"Model": set(`save delete clean clean_fields full_clean validate_unique validate_constraints refresh_from_db from_db
		get_absolute_url natural_key`),
	"BaseModel": set(`model_post_init model_dump model_dump_json model_validate model_copy dict json copy`),
	"SQLModel":  set(`model_post_init model_dump model_dump_json model_validate`),
	"Exception": nil, "ValueError": nil, "RuntimeError": nil, "NamedTuple": nil, "TypedDict": nil,
	"Enum": set(`_missing_ _generate_next_value_`),
}

// MayCallPythonMethod reports whether a base from outside the workspace, by its last name, may call a method.
func MayCallPythonMethod(base, method string) bool {
	hooks, isKnown := pythonHooks[base]
	return !isKnown || hooks[method]
}

var pythonRegistries = set(`Model SQLModel DeclarativeBase Base Document`)

// RegistersPythonSubclass reports whether extending a base, by its last name, makes a table.
func RegistersPythonSubclass(base string) bool { return pythonRegistries[base] }

// IsPythonMixin reports whether a class is named as one that is meant to stand beside an unknown base.
func IsPythonMixin(class string) bool { return strings.HasSuffix(class, "Mixin") }

// IsPytestHook reports whether a function of a conftest.py or a plug-in is one that pytest calls.
func IsPytestHook(name string) bool {
	return strings.HasPrefix(name, "pytest_") || strings.HasPrefix(name, "collect_ignore")
}

// SharesPythonPackage reports whether a call in an __init__.py lets other folders hold parts of its package.
func SharesPythonPackage(function string) bool {
	return function == "extend_path" || function == "declare_namespace"
}
