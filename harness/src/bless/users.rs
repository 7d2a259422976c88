//! Which data files other launch files use, so that blessing one case never changes another.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::array::file::Format;
use crate::case::Case;
use crate::discover::discover;

/// One entry's use of a file.
struct Use {
    launch_file: PathBuf,
    /// The array, if the file is an archive.
    key: String,
    /// The entry's name, if it is under `[expect]`.
    expected: Option<String>,
}

/// The launch files that are being tested, and those near them. Each is read when it might first matter.
pub(crate) struct Users {
    unread: Vec<PathBuf>,
    /// Launch files and folders.
    read: HashSet<PathBuf>,
    /// By each data file's real path.
    uses: HashMap<PathBuf, Vec<Use>>,
}

impl Users {
    pub(crate) fn new(launch_files: &[PathBuf]) -> Self {
        Self { unread: launch_files.to_vec(), read: HashSet::new(), uses: HashMap::new() }
    }

    /// Whether anything but one entry of `[expect]` uses an array.
    pub(super) fn is_shared(&mut self, case: &Case, entry: &str, path: &Path, key: &str) -> bool {
        let path = real(path);
        if is_named_by_contents(&path) {
            return true;
        }
        self.note(case);
        if path.exists() {
            self.read_near(case, &path);
        }
        let (own, is_archive) = (real(case.path()), Format::of(&path) == Format::Npz);
        let is_other = |it: &Use| it.launch_file != own || it.expected.as_deref() != Some(entry);
        self.uses.get(&path).is_some_and(|uses| uses.iter().any(|it| is_other(it) && (it.key == key || !is_archive)))
    }

    /// Reads the launch files under the folder that holds both the case and its data, and under that one's siblings.
    fn read_near(&mut self, case: &Case, data: &Path) {
        let own = real(case.path());
        let is_allowed = |folder: &&Path| case.files.folders().iter().any(|allowed| folder.starts_with(allowed));
        let common = own.ancestors().skip(1).find(|folder| data.starts_with(folder));
        let widest = common.and_then(Path::parent).filter(is_allowed).or(common.filter(is_allowed));
        for folder in [widest.or(own.parent()), data.parent()].into_iter().flatten() {
            if !folder.ancestors().any(|above| self.read.contains(above)) {
                self.unread.extend(discover(&[folder.to_owned()]).unwrap_or_default());
                self.read.insert(folder.to_owned());
            }
        }
        for path in std::mem::take(&mut self.unread) {
            // A file that can't be read has no results to protect.
            Case::open(path, &[]).iter().for_each(|other| self.note(other));
        }
    }

    fn note(&mut self, case: &Case) {
        let launch_file = real(case.path());
        if !self.read.insert(launch_file.clone()) {
            return;
        }
        let inputs = case.plan.inputs().into_iter().map(|contents| (contents, None));
        let expected = case.plan.expect.iter().map(|entry| (&entry.contents, Some(entry.contents.name.value.clone())));
        let arrays = inputs.chain(expected).filter_map(|(contents, expected)| Some((contents.file()?, expected)));
        let modules: Vec<_> = case.builds().iter().map(ToString::to_string).collect();
        for ((file, key), expected) in arrays.chain(modules.iter().map(|module| ((module.as_str(), ""), None))) {
            let found = Use { launch_file: launch_file.clone(), key: key.to_owned(), expected };
            self.uses.entry(real(&case.files.shown(file))).or_default().push(found);
        }
    }
}

/// A path with its links resolved. The file need not exist yet.
pub(super) fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(warplift_driver::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// Captures name data by its digest, and share it with every later capture that has the same.
fn is_named_by_contents(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() >= 32
}
