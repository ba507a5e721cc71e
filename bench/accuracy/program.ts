// Loads a source tree that has no node_modules and no build into one program of the compiler.
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

const SKIPPED = new Set(["node_modules", "dist", ".git", "coverage", ".turbo", ".bunner-kb"]);

const BASE: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  jsx: ts.JsxEmit.Preserve,
  allowJs: true,
  experimentalDecorators: true,
  types: [],
};

export interface Tree {
  program: ts.Program;
  sources: Set<string>;
}

const packageName = (specifier: string): string => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

function walk(dir: string, sources: Set<string>, packages: Map<string, string>): void {
  for (const entry of fs.readdirSync(dir, { withFileTypes: true })) {
    const file = path.join(dir, entry.name);
    if (entry.isDirectory()) {
      if (!SKIPPED.has(entry.name)) walk(file, sources, packages);
    } else if (entry.isFile() && /(?<!\.min)\.[cm]?[jt]sx?$/.test(file) && fs.statSync(file).size <= 1 << 20) {
      sources.add(file);
    } else if (entry.isFile() && entry.name === "package.json") {
      const name: string | undefined = ts.readConfigFile(file, ts.sys.readFile).config?.name;
      if (name && !packages.has(name)) packages.set(name, dir);
    }
  }
}

/** Shows the workspace's packages under ROOT/node_modules, as a package manager would link them. */
function linkedHost(root: string, packages: Map<string, string>): ts.ParseConfigHost {
  const links = path.join(root, "node_modules") + "/";
  const unlink = (file: string): string => {
    const rest = file.slice(links.length);
    const dir = file.startsWith(links) && packages.get(packageName(rest));
    return dir ? dir + rest.slice(packageName(rest).length) : file;
  };
  return {
    useCaseSensitiveFileNames: true,
    fileExists: (file) => ts.sys.fileExists(unlink(file)),
    readFile: (file) => ts.sys.readFile(unlink(file)),
    readDirectory: ts.sys.readDirectory,
    realpath: unlink,
  };
}

/** The nearest tsconfig.json decides for a file, or the project it references that includes the file. */
function optionsFinder(root: string, host: ts.ParseConfigHost): (file: string) => ts.CompilerOptions {
  const configs = new Map<string, ts.ParsedCommandLine & { files: Set<string> }>();
  const config = (file: string): ts.ParsedCommandLine & { files: Set<string> } => {
    if (!configs.has(file)) {
      const json = ts.readConfigFile(file, ts.sys.readFile).config ?? {};
      const parsed = ts.parseJsonConfigFileContent(json, host, path.dirname(file), undefined, file);
      configs.set(file, { ...parsed, files: new Set(parsed.fileNames) });
    }
    return configs.get(file)!;
  };
  return (file) => {
    const nearest = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
    if (!nearest?.startsWith(root + "/")) return BASE;
    const own = config(nearest);
    const referenced = (own.projectReferences ?? []).map((r) => config(ts.resolveProjectReferencePath(r)));
    const owner = [own, ...referenced].find((c) => c.files.has(file)) ?? own;
    const { baseUrl, paths, pathsBasePath, rootDir, rootDirs, outDir, configFilePath, customConditions } = owner.options;
    return { ...BASE, baseUrl, paths, pathsBasePath, rootDir, rootDirs, outDir, configFilePath, customConditions };
  };
}

export function load(root: string): Tree {
  const sources = new Set<string>();
  const packages = new Map<string, string>();
  walk(root, sources, packages);
  const linked = linkedHost(root, packages);
  const optionsFor = optionsFinder(root, linked);

  const host = ts.createCompilerHost(BASE, true);
  // One program holds every project, so `declare module "<workspace package>"` must augment it, not shadow it.
  host.readFile = (file) => {
    const text = ts.sys.readFile(file);
    const declared = [...(text ?? "").matchAll(/^declare module ['"](.+?)['"]/gm)];
    return declared.some(([, name]) => packages.has(packageName(name))) ? text + "\nexport {};" : text;
  };
  host.resolveModuleNameLiterals = (literals, file) => literals.map(({ text }) => ts.resolveModuleName(text, file, optionsFor(file), linked));
  return { program: ts.createProgram([...sources], BASE, host), sources };
}
