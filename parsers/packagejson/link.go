package packagejson

import (
	"cmp"
	"fmt"
	"path"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
)

func (parser) Link(file string, data []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := decode(data)
	if err != nil {
		return fmt.Errorf("link %s: %w", file, err)
	}
	dir := path.Dir(file)
	src := refs.key
	link := func(ref reference, dst string, external bool) {
		out.Edges = append(out.Edges, parsers.Edge{
			Src: src, Dst: dst, Type: kb.DependsOn, Strength: kb.Contract, Via: kb.ViaManifest,
			Name: ref.name, Line: ref.line, External: external,
		})
	}

	for _, ref := range refs.dependencies {
		b := manifest.Dependency(host, dir, ref.name, ref.spec)
		if b.Local != nil && host.Entry(b.Local.Path(), keyEntry) == nil {
			b.Problem = fmt.Sprintf("the folder %s has no indexed package.json with a name", b.Local.Dir)
		}
		if b.Problem != "" {
			out.Unresolved = append(
				out.Unresolved,
				parsers.Unresolved{Src: src, Name: ref.name, Line: ref.line, Reason: b.Problem},
			)
			continue
		}
		if b.Local == nil {
			link(ref, kb.PackageKey(b.Name), true)
		} else {
			link(ref, At(host, b.Local.Dir), false)
		}
	}

	// An entry point without a module is not reported: it is usually an asset or a bundle.
	own := cmp.Or(manifest.At(host, dir), &manifest.Manifest{Dir: dir})
	for _, ref := range refs.entries {
		if source := (locate.Finder{Host: host}).Entry(own, ref.name); source != "" && host.HasEntity(kb.ModuleKey(source)) {
			link(ref, kb.ModuleKey(source), false)
			if own.IsPublished() {
				out.EnterWhole(kb.ModuleKey(source), frameworks.IsPublished)
			}
		}
	}
	return nil
}

// Container returns the key of the nearest indexed, named package that holds a file, or "".
func Container(host parsers.Host, file string) string { return packageOver(host, path.Dir(file)) }

// At returns the key of the indexed, named package whose folder this is, or "".
func At(host parsers.Host, dir string) string {
	return string(host.Entry(path.Join(dir, manifest.FileName), keyEntry))
}

func packageOver(host parsers.Host, dir string) string {
	return parsers.Memo(host, "container\x00"+dir, func() string {
		if key := At(host, dir); key != "" || dir == "." {
			return key
		}
		return packageOver(host, path.Dir(dir))
	})
}
