package secret

import (
	"strings"
	"testing"
)

func TestWhichFilesAreReadAndQuoted(t *testing.T) {
	for want, files := range map[string]string{
		"unread": "prod.env config/secrets.yaml aws_credentials.json id_rsa tls/server.KEY .npmrc .ssh/config app.env.j2",
		"placed": "config.yaml data.json notes.unknown LICENSE database.yml.erb environment.toml",
		"quoted": "page.html reset_password.html mail.hbs guide.rst",
	} {
		for file := range strings.FieldsSeq(files) {
			got := "placed"
			if IsFileOfSecrets(file) {
				got = "unread"
			} else if MayQuote(file, "text", false) {
				got = "quoted"
			}
			if got != want {
				t.Errorf("%s is %s, want %s", file, got, want)
			}
		}
	}
	if !MayQuote("bin/deploy", "#!/bin/sh\n", false) || MayQuote("package.json", "{}", true) {
		t.Error("a script without an extension is quoted, and a manifest is not")
	}
}
