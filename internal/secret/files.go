package secret

import (
	"path"
	"slices"
	"strings"
)

// These lists are of extensions, or of whole names, in lower case.
var (
	keyFiles = strings.Fields(`.pem .key .p8 .p12 .pfx .ppk .jks .keystore .gpg .asc .kdbx .ovpn .tfvars .tfstate
		.npmrc .yarnrc .pypirc .netrc _netrc .pgpass .htpasswd .dockercfg .s3cfg .boto kubeconfig .kubeconfig .dev.vars
		id_rsa id_dsa id_ecdsa id_ed25519`)
	keyFolders = strings.Fields(`.ssh .aws .gnupg .kube .secrets`)
	// secretWords are parts of a name, between its dots, dashes and underscores.
	secretWords = strings.Fields(`secret secrets credential credentials password passwords passwd env envrc`)

	templates = strings.Fields(`.html .htm .xhtml .html-fragment .hbs .handlebars .mustache .ejs .pug .jade .njk .liquid
		.twig .jinja .jinja2 .j2 .erb .haml .slim .eex .heex .gohtml .tmpl .templ .jsp .cshtml .razor .ftl .vm .marko
		.rst .adoc .asciidoc .tex .org .graphql .gql .prisma`)
	dataFiles = strings.Fields(`.json .jsonc .json5 .yaml .yml .toml .ini .cfg .conf .properties .xml .csv .tsv .txt`)
)

// IsFileOfSecrets reports whether the path of a file that no parser reads suggests that it holds credentials.
func IsFileOfSecrets(file string) bool {
	folders := strings.Split(strings.ToLower(file), "/")
	name := folders[len(folders)-1]
	if slices.Contains(keyFiles, name) || slices.Contains(keyFiles, path.Ext(name)) || hasAny(folders, keyFolders) {
		return true
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	isPage := slices.Contains(templates, path.Ext(name)) && !isSettingsTemplate(name) // such as reset_password.html
	return !isPage && hasAny(parts, secretWords)
}

// MayQuote reports whether a reply may show lines of a file, once they are masked. Data and settings may hold secrets
// that nothing gives away. So does any kind of file that is not known to be code, a template or a document.
func MayQuote(file, text string, hasParser bool) bool {
	name := strings.ToLower(path.Base(file))
	if slices.Contains(dataFiles, path.Ext(name)) && name != "cmakelists.txt" {
		return false
	}
	isTemplate := slices.Contains(templates, path.Ext(name)) && !isSettingsTemplate(name)
	return hasParser || isTemplate || strings.HasPrefix(text, "#!")
}

// isSettingsTemplate reports whether a name is like database.yml.j2 or app.env.tmpl.
func isSettingsTemplate(name string) bool {
	inner := path.Ext(strings.TrimSuffix(name, path.Ext(name)))
	return inner == ".env" || slices.Contains(dataFiles, inner)
}

func hasAny(parts, wanted []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(wanted, part) })
}
