//! Where blessed values go.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::edit::{Editor, numbers};
use super::users::{Users, real};
use super::{Blessing, Record};
use crate::array::Chunks;
use crate::array::file::{Format, write_npy, write_npz, write_raw};
use crate::case::contents::Origin;
use crate::case::{Case, MAX_BYTES, read_text};
use crate::error::{Blame, Error};
use crate::files::Staged;
use crate::run::memory::View;
use crate::verdict::Trial;

/// A longer array goes to a file, though `values` held it before.
const MAX_LISTED: u64 = 4096;

/// How many other names are tried for an array whose own is taken.
const MAX_RENAMINGS: usize = 100;

/// The arrays that go to each file, with their names in it.
type Files<'a> = BTreeMap<PathBuf, Vec<(String, View<'a>)>>;

pub(super) fn write(case: &Case, trial: &Trial<'_>, blessing: &Blessing<'_>, users: &mut Users) -> Result<(), Error> {
    if blessing.records.is_empty() && blessing.printed.is_none() {
        return Ok(());
    }
    let refuse = |why: &dyn std::fmt::Display| Error::in_file(case.path(), format!("nothing was blessed: {why}"));
    if read_text(case.path())?.replace("\r\n", "\n") != case.text {
        return Err(refuse(&"the file changed while its kernels ran"));
    }
    let (mut editor, mut files) = (Editor::new(&case.text).map_err(|error| refuse(&error))?, Files::new());
    for record in &blessing.records {
        place(case, record, record.view(trial)?, &mut editor, &mut files, users)?;
    }
    blessing.printed.iter().for_each(|printed| editor.set_stdout(printed));
    let text = editor.finish();
    let (changed, text) = (text != case.text, if case.crlf { text.replace('\n', "\r\n") } else { text });
    if text.len() as u64 > MAX_BYTES {
        return Err(refuse(&"what the kernels print would take the file past its limit of 32 MiB"));
    }
    // Every file is written in full before any takes its place.
    let mut staged: Vec<_> = files.iter().map(|(path, arrays)| (path.as_path(), stage(path, arrays))).collect();
    if changed {
        let path = case.files.writable(&file_name(case.path())).map_err(|error| refuse(&error))?;
        staged.push((case.path(), Staged::new(&path, |file| file.write_all(text.as_bytes()))));
    }
    let staged =
        staged.into_iter().map(|(path, file)| Ok((path, file.map_err(|error| refuse(&Error::in_file(path, error)))?)));
    let staged: Vec<_> = staged.collect::<Result<_, Error>>()?;
    staged.into_iter().try_for_each(|(path, file)| file.commit().map_err(|error| Error::in_file(path, error)))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Records one value where its entry keeps it, or else in the case's own archive.
fn place<'a>(
    case: &Case,
    record: &Record<'_>,
    view: View<'a>,
    editor: &mut Editor<'_>,
    files: &mut Files<'a>,
    users: &mut Users,
) -> Result<(), Error> {
    let name = &record.name.value;
    let writable = |file: &str| case.files.writable(file).at(record.name.place).map_err(|problem| case.locate(problem));
    let mut is_free = |path: &Path, key: &str| is_data(path) && !users.is_shared(case, name, path, key);
    match record.entry.map(|entry| &entry.contents.origin) {
        _ if record.digest => editor.set(name, "sha256", view.sha256().map_err(Error::new)?.into(), &[]),
        Some(Origin::Values(_)) if view.layout.count <= MAX_LISTED => {
            editor.set(name, "values", numbers(&view.show(0, MAX_LISTED).map_err(Error::new)?), &["count"]);
        }
        Some(Origin::File { name: file, key }) if is_free(&writable(&file.value)?, key.as_ref().unwrap_or(name)) => {
            editor.set(name, "file", file.value.as_str().into(), &["count"]);
            files.entry(real(&writable(&file.value)?)).or_default().push((key.as_ref().unwrap_or(name).clone(), view));
        }
        _ => {
            let file = file_name(&case.path().with_extension("expected.npz"));
            let path = writable(&file)?;
            let mut key = name.clone();
            for _ in 0..MAX_RENAMINGS {
                if is_free(&path, &key) {
                    break;
                }
                key += "-expected";
            }
            if !is_free(&path, &key) {
                return Err(Error::in_file(&path, "nothing was blessed: this can't take the expected values"));
            }
            editor.set(name, "file", file.into(), &["values", "fill", "count", "key"]);
            if key != *name {
                editor.set(name, "key", key.as_str().into(), &[]);
            }
            files.entry(real(&path)).or_default().push((key, view));
        }
    }
    Ok(())
}

/// Anything can be read as raw data, so a stranger's launch file could name a source file and have it overwritten.
fn is_data(path: &Path) -> bool {
    let is_its_extension = |wanted: &&str| real(path).extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    ["npy", "npz", "bin", "raw", "dat"].iter().any(is_its_extension)
}

fn stage(path: &Path, arrays: &[(String, View<'_>)]) -> std::io::Result<Staged> {
    let arrays: Vec<(&str, &dyn Chunks)> = arrays.iter().map(|(key, view)| (key.as_str(), view as _)).collect();
    Staged::new(path, |file| match Format::of(path) {
        Format::Npz => write_npz(file, &arrays, path.exists().then_some(path)),
        Format::Npy => write_npy(file, arrays[0].1),
        Format::Raw | Format::Text => write_raw(file, arrays[0].1),
    })
}
