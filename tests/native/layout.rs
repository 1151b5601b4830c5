//! Holds src/ to the layers that lib.rs lists, by reading its imports. Test code may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// In each of these modules, a part may import only from the parts before it.
const ORDERS: [(&str, &str); 2] = [
    (
        "",
        "error limits quantity numeric runtime model abstraction policy log simulation occupancy planning coverage
         guarantees learning ope benchmark formats report presets figures wasm",
    ),
    ("ope", "thresholds input nuisance inference estimators checks explain"),
];

/// A module or an item, from the crate's root.
type ModulePath = Vec<String>;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code of each module, without comments and tests.
fn read_modules(folder: &Path, path: &[String], modules: &mut BTreeMap<ModulePath, String>) {
    for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let inner = if name == "mod" || name == "lib" { path.to_vec() } else { [path, &[name]].concat() };
        if inner.last().is_some_and(|name| name == "tests") {
            continue;
        }
        if file.is_dir() {
            read_modules(&file, &inner, modules);
        } else {
            let text = std::fs::read_to_string(file).unwrap();
            let lines = text.lines().take_while(|line| !matches!(*line, "mod tests {" | "#[test]"));
            modules.insert(
                inner,
                lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

/// Reads `a::{b, c::d}` from the start of `text` as `a::b` and `a::c::d`.
fn read_paths(text: &mut &str, mut path: ModulePath, found: &mut Vec<ModulePath>) {
    if let Some(rest) = text.strip_prefix('{') {
        *text = rest.trim_start();
        while !text.starts_with('}') {
            read_paths(text, path.clone(), found);
            *text = text[text.find([',', '}']).unwrap()..].trim_start_matches(',').trim_start();
        }
        *text = &text[1..];
        return;
    }
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    match name {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" | "" => {}
        _ => path.push(name.to_owned()),
    }
    *text = rest.strip_prefix("::").unwrap_or(rest);
    if rest.starts_with("::") { read_paths(text, path, found) } else { found.push(path) }
}

/// The paths at each occurrence of `start` in a module's code, after its first `skip` bytes.
fn paths_after(module: &ModulePath, code: &str, start: &str, skip: usize) -> Vec<ModulePath> {
    let mut found = Vec::new();
    for (at, _) in code.match_indices(start).filter(|&(at, _)| !code[..at].ends_with("::")) {
        read_paths(&mut &code[at + skip..], module.clone(), &mut found);
    }
    found
}

/// Follows re-exports, so that `crate::Model` is `model::pomdp::Model`.
fn definition(modules: &BTreeMap<ModulePath, String>, path: ModulePath) -> ModulePath {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap();
    let (module, name) = (path[..depth].to_vec(), path.get(depth));
    let imported = paths_after(&module, &modules[&module], "use ", 4).into_iter();
    let is_local = |import: &ModulePath| import.len() > depth + 1 && modules.contains_key(&import[..=depth]);
    match imported.filter(is_local).find(|import| import.last() == name) {
        Some(source) => definition(modules, source),
        None => path,
    }
}

/// Each import between two parts of one module, as that module, the importing part and the imported part.
fn imports() -> BTreeSet<(String, String, String)> {
    let mut modules = BTreeMap::new();
    read_modules(&source(), &[], &mut modules);
    let mut imports = BTreeSet::new();
    for (module, code) in &modules {
        for path in ["crate::", "super::"].iter().flat_map(|start| paths_after(module, code, start, 0)) {
            let path = definition(&modules, path);
            let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
            if shared < module.len() && shared < path.len() && modules.contains_key(&path[..=shared]) {
                imports.insert((module[..shared].join("/"), module[shared].clone(), path[shared].clone()));
            }
        }
    }
    imports
}

#[test]
fn a_folder_imports_only_from_those_above_it() {
    let imports = imports();
    for (parent, order) in ORDERS {
        let rank = |part: &str| order.split_whitespace().position(|name| name == part);
        let inside: Vec<_> = imports.iter().filter(|(module, ..)| module == parent).collect();
        assert!(inside.len() > 5, "The imports in src/{parent} were not found.");
        for (_, from, to) in inside {
            let is_folder = |part: &str| source().join(parent).join(part).is_dir();
            assert!(
                rank(from).is_some() || !is_folder(from),
                "Give {from} a place in the order of src/{parent}."
            );
            // Files beside the folders, such as ope/evaluate.rs, need only be free of circles.
            assert!(
                rank(from) > rank(to) || rank(from).is_none(),
                "In src/{parent}, {from} imports {to}, which comes later."
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut imports = imports();
    // An import can't be on a circle if nothing imports its source, or if its target imports nothing.
    loop {
        let before = imports.clone();
        imports.retain(|(module, from, to)| {
            let siblings = || before.iter().filter(|other| other.0 == *module);
            siblings().any(|other| other.2 == *from) && siblings().any(|other| other.1 == *to)
        });
        if imports.len() == before.len() {
            break;
        }
    }
    let lines: Vec<_> = imports.iter().map(|(module, from, to)| format!("{module}: {from} → {to}")).collect();
    assert!(lines.is_empty(), "These imports form circles:\n{}", lines.join("\n"));
}
